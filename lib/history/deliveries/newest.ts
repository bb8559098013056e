import type { Sql } from "@/lib/base/db/sql";
import type { DeliveryKey } from "@/lib/events/delivery";
import { type Tally, totalOf } from "@/lib/queue/tallies";
import { type Bind, binder } from "../events/match";
import { newestEvents, type SeqRange } from "../events/newest";
import { deliveriesOf } from "./rows";
import {
  asksOfEvents,
  CAUSE,
  deliveryConditions,
  detailConditions,
  eventConditions,
  hasDelivery,
  type Selection,
  talliesIn,
} from "./selection";

/** Where a page lies. */
interface PageWindow extends SeqRange {
  /** The last delivery of the page before. */
  after: DeliveryKey | null;
  limit: number;
}

/** Up to this many deliveries, looking up the event of each is quicker than walking the events. */
const FEW = 2000;

/** Keys that include the newest `limit` of the selection, in no order. Needs `byIndex`. */
export async function newestDeliveries(sql: Sql, selection: Selection, window: PageWindow): Promise<DeliveryKey[]> {
  if (selection.events.seq) return throughEvents(sql, selection, window);
  const tallies = await talliesIn(sql, selection);
  const areFew = totalOf(tallies) <= FEW && !selection.events.checks;
  if (!asksOfEvents(selection) || areFew) return throughLanes(sql, tallies, selection, window);
  // Last month's dead letters are not to be looked for among this month's events.
  const heads = await throughLanes(sql, tallies, { ...selection, events: {} }, { ...window, limit: 1 });
  return throughEvents(sql, selection, { ...window, high: Math.max(0, ...heads.map(({ event_seq }) => event_seq)) });
}

async function throughLanes(
  sql: Sql,
  tallies: Tally[],
  selection: Selection,
  window: PageWindow,
): Promise<DeliveryKey[]> {
  const waits = ({ state }: Tally): boolean => state === "pending" || state === "retrying";
  const finished = tallies.filter((tally) => !waits(tally));
  return [
    ...(await mergeRuns(sql, "waiting_deliveries", tallies.filter(waits), selection, window)),
    ...(await mergeRuns(sql, "finished_deliveries", finished, selection, window)),
  ];
}

async function throughEvents(sql: Sql, selection: Selection, window: PageWindow): Promise<DeliveryKey[]> {
  const where = (bind: Bind): string[] => [...deliveryConditions(selection, bind), ...past(window, bind)];
  const seqs = await newestEvents(sql, selection.events, window, window.limit, (bind) => [hasDelivery(where(bind))]);
  const values: unknown[] = [seqs];
  return sql(
    `select d.event_seq, d.slot from unnest($1::bigint[]) seq, ${deliveriesOf("seq")} d
     where ${where(binder(values)).join(" and ")}`,
    values,
  );
}

/**
 * Each lane and state is a run of an index, already in order. Only the runs with the newest heads can
 * reach the page, and once there are `limit` of them, nothing older than the last head can.
 */
async function mergeRuns(
  sql: Sql,
  table: "waiting_deliveries" | "finished_deliveries",
  tallies: Tally[],
  selection: Selection,
  window: PageWindow,
): Promise<DeliveryKey[]> {
  if (tallies.length === 0) return [];
  const { limit } = window;
  const values: unknown[] = [tallies.map(({ lane_id }) => lane_id), tallies.map(({ state }) => state)];
  const bind = binder(values);
  const byCause = selection.cause && table === "finished_deliveries";
  const failure = byCause ? CAUSE : selection.category && "d.category";
  const where = [
    failure ? "d.lane_id = run.lane_id" : "d.lane_id = any(array[run.lane_id])",
    "d.state = run.state",
    `d.event_seq between run.low and ${bind(window.high, "bigint")}`,
    // Lets the planner use the partial index.
    ...(failure ? ["d.state <> 'delivered'"] : []),
    ...past(window, bind),
    ...detailConditions(selection, bind),
    ...eventConditions(selection, bind),
  ].join(" and ");
  const newest = `select d.event_seq, d.slot from ${table} d where ${where}
                  order by ${failure || "d.lane_id"} desc, d.event_seq desc, d.slot desc`;
  const low = bind(window.low, "bigint");
  return sql(
    `with heads as (
       select run.lane_id, run.state, head.event_seq
       from (select distinct *, ${low} as low from unnest($1::int[], $2::text[]) as runs (lane_id, state)) run,
            lateral (${newest} limit 1) head
       order by head.event_seq desc, head.slot desc limit ${limit})
     select found.*
     from (select lane_id, state, case count(*) over () when ${limit} then min(event_seq) over () else ${low} end as low
           from heads) run,
          lateral (${newest} limit ${limit}) found
     order by found.event_seq desc, found.slot desc limit ${limit}`,
    values,
  );
}

/** The window ends at the event of `after`; this leaves out those of its deliveries that were shown. */
function past({ after }: PageWindow, bind: Bind): string[] {
  return after ? [`(d.event_seq <> ${bind(after.event_seq, "bigint")} or d.slot < ${bind(after.slot, "int")})`] : [];
}
