import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { type DeliveryState, STATES } from "@/lib/events/delivery";
import { readTallies, type Tally } from "@/lib/queue/tallies";
import { currentConfiguration } from "@/lib/routing/current";
import { type Bind, binder, type EventMatch, matchConditions, matchesOf, timeConditions } from "../events/match";
import { seqRange, withoutChecks } from "../events/newest";
import type { DeliveryFilter } from "./filter";
import { deliveriesOf } from "./rows";

/** A filter in the terms of the tables. Lists and bulk actions both start from it, so they match the same rows. */
export interface Selection extends Pick<DeliveryFilter, "category" | "cause" | "since" | "until"> {
  finished: Pick<DeliveryFilter, "since" | "until">;
  states: readonly DeliveryState[];
  lanes?: number[];
  events: EventMatch;
}

/** A delivery matches the filter when it meets any of these. Only a search or a level gives more than one. */
export async function selectionsOf(ctx: Context, filter: DeliveryFilter, inPayloads: boolean): Promise<Selection[]> {
  const { sql } = ctx.db;
  const { category, cause, since, until, finished_since, finished_until, q } = filter;
  const asked = STATES.filter((state) => filter.state?.split(",").includes(state) ?? true);
  const ruledOut = [
    ...(category || cause ? ["pending", "delivered"] : []),
    ...(finished_since || finished_until ? ["pending", "retrying"] : []),
  ];
  const selection = {
    states: asked.filter((state) => !ruledOut.includes(state)),
    lanes: filter.target ? [Number(filter.target)] : undefined,
    category,
    cause,
    since,
    until,
    finished: { since: finished_since, until: finished_until },
  };
  const configuration = await currentConfiguration(ctx);
  const byEvent = (await matchesOf(sql, configuration, filter, inPayloads)).map((events) => ({ ...selection, events }));
  if (!q) return byEvent;

  const named = await sql<{ id: number }>(
    "select id from lanes where strpos(lower(name), lower($1)) > 0 and ($2::int[] is null or id = any($2))",
    [q, selection.lanes ?? null],
  );
  const unsearched = await matchesOf(sql, configuration, { ...filter, q: undefined }, inPayloads);
  return [...byEvent, ...unsearched.map((events) => ({ ...selection, events, lanes: named.map(({ id }) => id) }))];
}

/** A query for the `event_seq`, `slot` and `replays` of some deliveries. */
export interface Snapshot {
  query: string;
  values: unknown[];
}

/** All that meet any of the selections. */
export async function snapshotOf(sql: Sql, selections: Selection[]): Promise<Snapshot> {
  const values: unknown[] = [];
  const bind = binder(values);
  // Naming the lanes lets the planner use the indexes that begin with them.
  const everyLane = (await sql<{ id: number }>("select id from lanes")).map(({ id }) => id);
  const branches: string[] = [];
  for (const { lanes = everyLane, ...rest } of selections) {
    const selection = { ...rest, lanes };
    const events = await withoutChecks(sql, selection.events, await seqRange(sql, selection), (bindOwn) => [
      hasDelivery(deliveryConditions(selection, bindOwn)),
    ]);
    const join = asksOfEvents(selection) ? "join events e on e.seq = d.event_seq" : "";
    const where = [...deliveryConditions(selection, bind), ...matchConditions(events, bind)].join(" and ");
    const waits = selection.states.some((state) => state === "pending" || state === "retrying");
    for (const table of ["finished_deliveries", ...(waits ? ["waiting_deliveries"] : [])])
      branches.push(`select d.event_seq, d.slot, d.replays from ${table} d ${join} where ${where}`);
  }
  return { query: branches.join(" union "), values };
}

/** SQL over `events e`: it has a delivery `d` that meets the conditions. */
export function hasDelivery(conditions: string[]): string {
  return `exists (select from ${deliveriesOf("e.seq")} d where ${conditions.join(" and ")} offset 0)`;
}

/** The counts of the lanes and states in which the selection can find anything. */
export async function talliesIn(sql: Sql, { lanes, states, category, cause }: Selection): Promise<Tally[]> {
  const tallies = await readTallies(sql, lanes);
  const fits = (tally: Tally): boolean =>
    (!category || tally.category === category) && (!cause || tally.cause === cause);
  return tallies.filter((tally) => states.includes(tally.state) && (tally.state !== "dead_letter" || fits(tally)));
}

export function asksOfEvents({ events }: Selection): boolean {
  return Object.keys(events).length > 0;
}

/** SQL for the cause of the delivery `d`, as the indexes have it. */
export const CAUSE = "cause_of(d.category, d.last_status, d.error_code)";

/** What the selection asks of the delivery `d` itself. */
export function deliveryConditions(selection: Selection, bind: Bind): string[] {
  const { states, lanes } = selection;
  const conditions = [`d.state = any(${bind(states, "text[]")})`, ...detailConditions(selection, bind)];
  if (lanes) conditions.push(`d.lane_id = any(${bind(lanes, "int[]")})`);
  return conditions;
}

/** Those of them that are about neither its state nor its lane. */
export function detailConditions(selection: Selection, bind: Bind): string[] {
  const { category, cause, finished } = selection;
  return [
    ...(category ? [`d.category = any(array[${bind(category, "text")}])`] : []),
    ...(cause ? [`${CAUSE} = any(array[${bind(cause, "text")}])`] : []),
    ...timeConditions("d.created_at", selection, bind),
    ...timeConditions("d.finished_at", finished, bind),
  ];
}

/** What it asks of the event of the delivery `d`. `offset 0` keeps this one look-up for each delivery. */
export function eventConditions(selection: Selection, bind: Bind): string[] {
  if (!asksOfEvents(selection)) return [];
  const conditions = matchConditions(selection.events, bind).join(" and ");
  return [`exists (select from (select * from events where seq = d.event_seq offset 0) e where ${conditions})`];
}
