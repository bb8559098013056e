import type { Sql } from "@/lib/base/db/sql";
import { deadLetter } from "./dead-letter";
import type { Cap } from "./plan";
import { inState } from "./statement";

/** Turns what a lane holds beyond its `max_backlog` into dead letters. Priority events stay, and replays do not count. */
export async function dropOverflow(sql: Sql, { laneId, maxBacklog, overflow }: Cap): Promise<void> {
  // During a rewrite the count includes deliveries that are about to go. The first event after it trims the lane.
  const [backlog] = await sql<{ size: number }>(
    `select coalesce(sum(count), 0)::bigint as size from lane_tallies
     where lane_id = $1 and state in ('pending', 'retrying') and cause <> 'replay'
       and not exists (select from rewrites where id > 0 and holds and $1 = any(lanes || into_lanes))`,
    [laneId],
  );
  const excess = (backlog?.size ?? 0) - maxBacklog;
  if (excess <= 0) return;

  const direction = overflow === "drop_oldest" ? "asc" : "desc";
  const end = (state: "pending" | "retrying"): string => `
    select * from (
      select ctid, event_seq from waiting_deliveries
      where lane_id = $1 and ${inState(state)} and not priority and replays = 0
      order by state ${direction}, event_seq ${direction} limit $2 for update skip locked
    ) ${state}`;
  await deadLetter(
    sql,
    "overflow",
    `ctid = any(array(
       select ctid from (${end("pending")} union all ${end("retrying")}) ends order by event_seq ${direction} limit $2))`,
    [laneId, excess],
  );
}
