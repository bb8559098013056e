// Carries out the rewrites that begin.ts has stored.
import type { Context } from "@/lib/base/context";
import { laneHint, notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import { routeEvent } from "@/lib/config/route-event";
import { isStopped, type LaneEntry, type Routing } from "@/lib/config/routing";
import { accountOf, type SubjectRow } from "@/lib/events/scope";
import { deadLettering } from "../dead-letter";
import { lockLanes } from "../lanes/leases";
import { dropReadAhead } from "../revise";
import type { Change } from "./begin";
import { takeSteps } from "./steps";

/** One step looks at this many deliveries, in this many lanes at most. */
const STEP = 2000;
const LANES_PER_STEP = 50;

interface Rewrite {
  id: number;
  version: number;
  change: Change;
  holds: boolean;
  lanes: number[];
  into_lanes: number[];
  last_event_seq: number;
}

/** The event of a waiting delivery, with all that its route depends on. */
type Found = SubjectRow & { event_seq: number; type: string };

/** Rewrites that share a lane run in the order in which they were decided. */
const DUE = `
  select * from rewrites
  where (:id::int is null or id = :id) and not exists (
    select from rewrites earlier where earlier.id < rewrites.id
      and (earlier.lanes || earlier.into_lanes) && (rewrites.lanes || rewrites.into_lanes))
  order by id`;

/** Takes a step in every rewrite that waits for no other, or `only` in one. True while there may be more to do. */
export function runRewrites(ctx: Context, only?: number): Promise<boolean> {
  return takeSteps(ctx, { due: DUE, step }, only);
}

/** For whoever began these, after the commit: with a short backlog the answer then shows the result. */
export async function takeFirstSteps(ctx: Context, ids: number[]): Promise<void> {
  // The change is made whatever happens here, and a worker goes on with it.
  for (const id of ids) {
    await runRewrites(ctx, id).catch((err) => ctx.log.warn({ err }, "a backlog is left to a worker"));
  }
}

const LAST_HOLDING = `
  select max(id) as id from rewrites
  where holds and (:lane::int is null or :lane = any(lanes || into_lanes)) and (id > :up_to::int) is not true`;

/** Takes steps until the rewrites that now hold this lane, or any lane, have ended. For a caller that needs their result. */
export async function finishRewrites(ctx: Context, lane?: number): Promise<void> {
  const lastOf = async (up_to?: number): Promise<number | undefined> =>
    (await ctx.db.sql<{ id: number }>(LAST_HOLDING, { lane, up_to }))[0]?.id;
  for (let last = await lastOf(); last; last = await lastOf(last)) await runRewrites(ctx);
}

/** ../read.ts explains `state between`. */
const next = (state: "pending" | "retrying"): string => `(
  select event_seq from waiting_deliveries
  where lane_id = :lane::int and state between '${state}' and '${state}' and (state, event_seq) > ('${state}', :after::bigint)
  order by state, event_seq limit :room::int)`;

const READ_PAGE = `
  select event_seq, type, pair_uid, account_provider, account_email
  from (${next("pending")} union all ${next("retrying")} order by event_seq limit :room::int) waiting,
       lateral (select * from events where seq = event_seq offset 0) event
  order by event_seq`;

const SAVE_PROGRESS = "update rewrites set lanes = :left::int[], last_event_seq = :after where id = :id";
const END = "delete from rewrites where id = :id";

async function step(sql: Sql, routing: Routing, rewrite: Rewrite): Promise<void> {
  const { id, into_lanes } = rewrite;
  const lanes = rewrite.lanes.slice(0, LANES_PER_STEP);
  await lockLanes(sql, lanes);
  await notify(sql, laneHint("breaker", lanes));
  let [room, after, left] = [STEP, rewrite.last_event_seq, rewrite.lanes];
  for (const lane of lanes) {
    const page = await sql<Found>(READ_PAGE, { lane, after, room });
    if (page.length > 0) await changePage(sql, routing, rewrite, lane, page);
    room -= page.length;
    after = room === 0 ? (page.at(-1) as Found).event_seq : 0;
    if (room === 0) break;
    left = left.slice(1);
  }
  await sql(left.length > 0 ? SAVE_PROGRESS : END, { id, left, after });
  if (left.length > 0) return;
  if (into_lanes.length > 0) await notify(sql, laneHint("lanes", into_lanes));
  await notify(sql, "job");
}

/**
 * The lane's deliveries of some events, reminders included, unless they were queued under `:version` or later.
 * `+ 0` leaves the planner only the primary key.
 */
const CHOSEN = `
  lane_id + 0 = :lane::int and event_seq = any(:seqs::bigint[]) and (queued_under >= :version::int) is not true`;
const DECIDED_AT = "(select created_at from rewrites where id = :id::int)";

/** They are dated to the decision, not to this step. A stop finds its dead letters by that time, also once it is lifted. */
const GIVE_UP = deadLettering(CHOSEN, DECIDED_AT);

const MAKE_DUE = `
  update waiting_deliveries set due_at = now()
  where ${CHOSEN} and state = 'retrying' and due_at > now() and (last_attempt_at > ${DECIDED_AT}) is not true`;

/** A row that was written after the clock's step has times of the new clock already. The age of its transaction tells. */
const SET_BACK = `
  update waiting_deliveries
  set due_at = due_at - (select step_ms * interval '1 ms' from clock),
      last_attempt_at = last_attempt_at - (select step_ms * interval '1 ms' from clock)
  where ${CHOSEN} and due_at > (select stepped_at from clock)
    and age(xmin) > (select age((stepped_xid % 4294967296)::text::xid) from clock)`;

/** A back-off from the old receiver does not apply to the new one. */
const MOVE = `
  update waiting_deliveries
  set lane_id = :to::int, queued_under = :version::int, due_at = least(due_at, now()),
      aged_from = with_pauses(aged_from, lane_id)
  where ${CHOSEN}`;

async function changePage(sql: Sql, routing: Routing, rewrite: Rewrite, lane: number, page: Found[]): Promise<void> {
  const { id, change } = rewrite;
  // A change of times applies to a delivery whenever it was queued.
  const version = rewrite.holds ? rewrite.version : null;
  const apply = (statement: string, events: Found[], more = {}): Promise<unknown> =>
    sql(statement, { id, version, lane, seqs: events.map(({ event_seq }) => event_seq), ...more });

  if (change.kind === "stopped") {
    const stops = new Map([[change.scope, change.mode]]);
    const covered = page.filter((found) => isStopped(stops, found.type, accountOf(found)));
    await apply(GIVE_UP, covered, { category: "stopped" });
  } else if (change.kind === "retry") {
    await apply(MAKE_DUE, page);
  } else if (change.kind === "clock") {
    await apply(SET_BACK, page);
    await dropReadAhead(sql, [lane]);
  } else if (change.kind === "move") {
    for (const [to, events] of byNewLane(routing, lane, page)) {
      await apply(to.state === "disabled" ? GIVE_UP : MOVE, events, { category: "target_disabled", to: to.id });
      await notify(sql, laneHint("lanes", [to.id]));
    }
  } else await apply(GIVE_UP, page, { category: change.kind });
}

function byNewLane({ configuration, lanes, lanesById }: Routing, lane: number, page: Found[]): Map<LaneEntry, Found[]> {
  const { name } = lanesById.get(lane) ?? {};
  const moving = new Map<LaneEntry, Found[]>();
  for (const found of page) {
    const { targets } = routeEvent(configuration, found.type, { pair: found.pair_uid, account: accountOf(found) });
    const to = lanes.get(targets.find((target) => target.name === name)?.target_key ?? "");
    if (!to || to.id === lane) continue;
    if (!moving.has(to)) moving.set(to, []);
    moving.get(to)?.push(found);
  }
  return moving;
}
