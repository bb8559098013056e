import type { Sql } from "@/lib/base/db/sql";
import type { Cap } from "./plan";

/** The columns that a delivery keeps when it is ended without an attempt. */
export const KEPT = `event_seq, slot, lane_id, created_at, attempts, replays, schema_version, priority,
                     last_status, error_code, history`;

/**
 * A statement that turns the waiting deliveries which meet `condition` into dead letters of `:category`.
 * Its caller has locked their lane, or the condition skips locked deliveries.
 */
export const deadLettering = (condition: string, finishedAt = "now()"): string => `
  with moved as (delete from waiting_deliveries where ${condition} returning *)
  insert into finished_deliveries (state, category, finished_at, ${KEPT})
  select 'dead_letter', :category::text, ${finishedAt}, ${KEPT} from moved`;

/**
 * It gives 0 while a rewrite holds the lane, since the tallies still count deliveries that are about to go.
 * The first event after the rewrite trims the lane.
 */
const COUNT_BACKLOG = `
  select coalesce(sum(count), 0)::bigint as size from lane_tallies
  where lane_id = :lane and state in ('pending', 'retrying') and cause <> 'replay'
    and not exists (select from rewrites where id > 0 and holds and :lane = any(lanes || into_lanes))`;

/** read.ts explains `state between`. */
function dropping(direction: "asc" | "desc"): string {
  const end = (state: "pending" | "retrying"): string => `
    select * from (
      select ctid, event_seq from waiting_deliveries
      where lane_id = :lane and state between '${state}' and '${state}' and not priority and replays = 0
      order by state ${direction}, event_seq ${direction} limit :excess for update skip locked) ${state}`;
  return deadLettering(`ctid = any(array(
    select ctid from (${end("pending")} union all ${end("retrying")}) ends order by event_seq ${direction} limit :excess))`);
}
const [DROP_OLDEST, DROP_NEWEST] = [dropping("asc"), dropping("desc")];

/** Turns what a lane holds beyond its `max_backlog` into dead letters. Priority events stay, and replays do not count. */
export async function dropOverflow(sql: Sql, { laneId: lane, maxBacklog, overflow }: Cap): Promise<void> {
  const [backlog] = await sql<{ size: number }>(COUNT_BACKLOG, { lane });
  const excess = (backlog?.size ?? 0) - maxBacklog;
  if (excess <= 0) return;
  await sql(overflow === "drop_oldest" ? DROP_OLDEST : DROP_NEWEST, { lane, excess, category: "overflow" });
}
