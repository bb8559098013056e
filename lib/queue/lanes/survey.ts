import type { Sql } from "@/lib/base/db/sql";
import type { Surveyed } from "@/lib/policy/lane/lane";
import { run } from "../statement";

/** read.ts explains `state between`. */
const SURVEY = `
  select id, breaker_epoch, ms(oldest.aged_from) as oldest_aged_from,
         coalesce(
           (select true from waiting_deliveries where lane_id = lanes.id and state = 'pending' and due_at <= now()
            order by due_at limit 1),
           (select due_at <= now() from waiting_deliveries where lane_id = lanes.id and state = 'retrying'
            order by due_at, event_seq limit 1),
           false) as due,
         coalesce(
           (select true from waiting_deliveries
            where lane_id = lanes.id and priority and state between 'pending' and 'pending' and due_at <= now()
            order by state, due_at limit 1),
           (select due_at <= now() from waiting_deliveries
            where lane_id = lanes.id and priority and state between 'retrying' and 'retrying'
            order by state, due_at limit 1),
           false) as priority_due
  from lanes, lateral (select aged_from from waiting_deliveries where lane_id = lanes.id order by aged_from limit 1) oldest
  where worker_id = :worker and id <> all(:except::int[])`;

/** This worker's lanes in which something waits. It finds the same work as the hints do, for when one is lost. */
export function survey(sql: Sql, worker: string, except: number[]): Promise<(Surveyed & { id: number })[]> {
  return run(sql, SURVEY, { worker, except });
}
