import { notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import type { StopMode } from "@/lib/config/routing";

/** What becomes of the deliveries that wait. `retry` makes retries due, and `clock` sets their times back with the clock. */
export type Change =
  | { kind: "target_disabled" | "target_removed" | "move" | "retry" | "clock" }
  | { kind: "stopped"; scope: string; mode: StopMode };

/** These change only when deliveries are due, so the lane may go on sending meanwhile. */
const ONLY_TIMES = ["retry", "clock"];

export interface RewriteOrder {
  change: Change;
  /** Without it, every lane. */
  lanes?: number[];
  /** For a move, the lanes that may receive. */
  into?: number[];
}

/** Short backlogs come first, so that a long one holds up no other. An empty lane may be about to receive a move. */
const BEGIN = `
  insert into rewrites (version, change, holds, lanes, into_lanes)
  select (select config_version from installation), :change::jsonb, :holds::boolean,
         array_agg(lane_id order by size, lane_id), :into::int[]
  from (select lane_id, sum(count) as size from (
          select lane_id, count from lane_tallies where state in ('pending', 'retrying')
          union all select unnest(into_lanes), 1 from rewrites) waiting
        where :lanes::int[] is null or lane_id in (select unnest(:lanes::int[])) group by lane_id) backlogs
  where size > 0 having count(*) > 0 returning id`;

/**
 * Decides a change to a backlog of any size, at the cost of one row. It follows `bumpConfigVersion` in that
 * transaction, which puts rewrites in order and tells them from what is queued later. Gives the ids for `takeFirstSteps`.
 */
export async function beginRewrites(sql: Sql, orders: RewriteOrder[]): Promise<number[]> {
  const ids: number[] = [];
  for (const { change, lanes, into = [] } of orders) {
    if (lanes?.length === 0) continue;
    const holds = !ONLY_TIMES.includes(change.kind);
    const begun = await sql<{ id: number }>(BEGIN, { change: JSON.stringify(change), holds, lanes, into });
    ids.push(...begun.map(({ id }) => id));
  }
  if (ids.length > 0) await notify(sql, "job");
  return ids;
}
