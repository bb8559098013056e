import type { Sql } from "@/lib/base/db/sql";
import { inState } from "../in-state";
import { ms } from "../time";

/** A lane of this worker's in which something waits. */
export interface Sighted {
  id: number;
  breaker_epoch: number;
  due: boolean;
  /** A priority event is due. */
  urgent: boolean;
  oldest_aged_from: number;
}

/** Finds the work that hints point to, for when one is lost. */
export function survey(sql: Sql, workerId: string): Promise<Sighted[]> {
  return sql(
    `select id, breaker_epoch, ${ms("oldest.aged_from")} as oldest_aged_from,
            coalesce(
              (select true from waiting_deliveries where lane_id = lanes.id and ${inState("pending")}
               order by state, event_seq, slot limit 1),
              (select due_at <= now() from waiting_deliveries where lane_id = lanes.id and state = 'retrying'
               order by due_at, event_seq limit 1),
              false) as due,
            coalesce(
              (select true from waiting_deliveries
               where lane_id = lanes.id and priority and ${inState("pending")}
               order by state, due_at limit 1),
              (select due_at <= now() from waiting_deliveries
               where lane_id = lanes.id and priority and ${inState("retrying")}
               order by state, due_at limit 1),
              false) as urgent
     from lanes, lateral (
       select aged_from from waiting_deliveries where lane_id = lanes.id order by aged_from limit 1) oldest
     where worker_id = $1`,
    [workerId],
  );
}
