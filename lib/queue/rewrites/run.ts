import type { Context } from "@/lib/base/context";
import { byIndex } from "@/lib/base/db/by-index";
import { laneHint, notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import { currentRouting } from "@/lib/routing/current";
import { lockLanes } from "../lanes/lock";
import { inState } from "../statement";
import { applyRewrite, type Found, type Rewrite } from "./apply";

/** One step looks at this many deliveries, in this many lanes at most. */
const STEP = 2000;
const LANES_PER_STEP = 50;

/** Rewrites that share a lane run in the order in which they were decided. */
const IS_NEXT = `not exists (
  select from rewrites earlier where earlier.id < rewrites.id
    and (earlier.lanes || earlier.into_lanes) && (rewrites.lanes || rewrites.into_lanes))`;

/** With ties, a page never ends between an event's delivery and its reminders. */
const next = (state: "pending" | "retrying"): string => `(
  select event_seq, slot, queued_under from waiting_deliveries
  where lane_id = $1::int and ${inState(state)} and (state, event_seq) > ('${state}', $2::bigint)
  order by state, event_seq fetch first ($3::int) rows with ties)`;

/** For whoever began these, after the commit: with a short backlog the answer then shows the result. */
export async function takeFirstSteps(ctx: Context, ids: number[]): Promise<void> {
  // The change is made whatever happens here, and a worker goes on with it.
  for (const id of ids) await step(ctx, id).catch((err) => ctx.log.warn({ err }, "a backlog is left to a worker"));
}

/** Takes a step in every rewrite that waits for no other. True while there may be more to do. */
export async function runRewrites(ctx: Context): Promise<boolean> {
  const due = await ctx.db.sql<{ id: number }>(`select id from rewrites where ${IS_NEXT} order by id`);
  for (const { id } of due) await step(ctx, id);
  return due.length > 0;
}

/** For what must see their result: helps until the rewrites so far of this lane, or of all, have ended. */
export async function finishRewrites(ctx: Context, laneId?: number): Promise<void> {
  const lastOf = async (upTo?: number): Promise<number | undefined> => {
    const [last] = await ctx.db.sql<{ id: number }>(
      `select id from rewrites where holds and ($1::int is null or $1 = any(lanes || into_lanes)) and (id > $2) is not true
       order by id desc limit 1`,
      [laneId, upTo],
    );
    return last?.id;
  };
  for (let last = await lastOf(); last; last = await lastOf(last)) await runRewrites(ctx);
}

/** Whether the stop that began at this time, or any, has yet to go through some of the backlog. */
export async function isStopUnderWay(sql: Sql, scope?: string, since?: string): Promise<boolean> {
  const found = await sql(
    `select id from rewrites where change ->> 'kind' = 'stopped'
       and (change ->> 'scope' <> $1::text or created_at < $2::timestamptz) is not true`,
    [scope ?? null, since ?? null],
  );
  return found.length > 0;
}

/** In one transaction with its progress, so a crash neither repeats nor skips any. */
function step(ctx: Context, id: number): Promise<void> {
  return byIndex(ctx.db, async (tx) => {
    const [rewrite] = await tx.sql<Rewrite & { into_lanes: number[]; holds: boolean }>(
      `select * from rewrites where id = $1::int and ${IS_NEXT} for update`,
      [id],
    );
    if (!rewrite) return;
    const routing = await currentRouting(ctx);
    const lanes = rewrite.lanes.slice(0, LANES_PER_STEP);
    await lockLanes(tx, lanes);
    let [room, after, done] = [STEP, rewrite.last_event_seq, 0];
    for (const laneId of lanes) {
      const page = await tx.sql<Found & { queued_under: number }>(
        `select waiting.*, type, pair_uid, account_provider, account_email
         from (${next("pending")} union all ${next("retrying")}
               order by event_seq fetch first ($3::int) rows with ties) waiting,
         lateral (select * from events where seq = event_seq offset 0) event order by event_seq`,
        [laneId, after, room],
      );
      const older = page.filter(({ queued_under }) => !rewrite.holds || queued_under < rewrite.version);
      if (older.length > 0) await applyRewrite(tx.sql, routing, rewrite, laneId, older);
      room -= page.length;
      after = room <= 0 ? (page.at(-1) as Found).event_seq : 0;
      if (room <= 0) break;
      done++;
    }
    const left = rewrite.lanes.slice(done);
    await notify(tx.sql, laneHint("breaker", lanes));
    if (left.length > 0) {
      await tx.sql("update rewrites set lanes = $2::int[], last_event_seq = $3 where id = $1", [id, left, after]);
      return;
    }
    await tx.sql("delete from rewrites where id = $1", [id]);
    if (rewrite.into_lanes.length > 0) await notify(tx.sql, laneHint("lanes", rewrite.into_lanes));
    await notify(tx.sql, "job");
  });
}
