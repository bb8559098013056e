// A page of deliveries, found by walking either the lanes or the events from the newest.
import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { invalid } from "@/lib/base/errors";
import { type Actor, allows } from "@/lib/base/roles";
import { type DeliveryKey, deliveryId, parseDeliveryId } from "@/lib/events/delivery";
import { type Tally, totalOf } from "@/lib/queue/tallies";
import { currentConfiguration } from "@/lib/routing/current";
import { readHeadlines } from "../events/headlines";
import { ANY_EVENT, asksOfEvents, IS_FOUND, NO_SEARCH } from "../events/match";
import { newestEvents, type Searchable, type SearchPage, searchPage } from "../events/search";
import type { DeliveryQuery } from "../filter";
import { ITS_DELIVERIES, readDeliveryRows, toDelivery } from "./rows";
import type { DeliveryItem } from "./schemas";
import {
  CAUSE,
  DELIVERY_FITS,
  HAS_DELIVERY,
  ITS_EVENT_FITS,
  type Selection,
  selectionOf,
  talliesIn,
} from "./selection";

/** With the last delivery of the page before. */
type PageSelection = Selection & { after_seq?: number; after_slot?: number };

/** The range ends at the event of that delivery. This leaves out those of its deliveries that were shown. */
const NOT_SHOWN = "(:after_seq::bigint is null or d.event_seq <> :after_seq or d.slot < :after_slot::int)";

const DELIVERY_LIST: Searchable<PageSelection, DeliveryKey> = {
  mayHold: HAS_DELIVERY,
  async find(sql, selection, limit) {
    const keys = new Map((await newestDeliveries(sql, selection, limit)).map((key) => [deliveryId(key), key]));
    return [...keys.values()].sort((a, b) => b.event_seq - a.event_seq || b.slot - a.slot);
  },
  cursorAfter: deliveryId,
  // Beyond any slot of the event before, so that the next page begins with that event.
  cursorBelow: (seq) => `${seq - 1}-999999999`,
};

export async function listDeliveries(
  ctx: Context,
  actor: Actor,
  query: DeliveryQuery,
): Promise<SearchPage<DeliveryItem>> {
  const after = query.cursor === undefined ? null : parseDeliveryId(query.cursor);
  if (query.cursor !== undefined && !after) throw invalid([{ path: "cursor", message: "Not a cursor of this list." }]);
  const configuration = await currentConfiguration(ctx);
  return ctx.db.atOneMoment(async (sql) => {
    const selection = await selectionOf(sql, configuration, query, allows(actor.role, "operator"));
    const high = Math.min(selection.high, after?.event_seq ?? Infinity);
    const rest = { ...selection, high, after_seq: after?.event_seq, after_slot: after?.slot };
    const page = await searchPage(sql, DELIVERY_LIST, rest, query.limit);
    const rows = await readDeliveryRows(sql, page.items);
    const seqs = rows.map(({ event_seq }) => event_seq);
    const headlines = await readHeadlines(sql, configuration, actor, seqs);
    const items = rows.map((row) => ({
      ...toDelivery(row, configuration),
      headline: headlines.get(row.event_seq) ?? null,
    }));
    return { ...page, items };
  });
}

/** Up to this many deliveries, looking up the event of each is quicker than walking the events. */
const FEW = 2000;

/** Keys that include the newest `limit` of the selection, in no order. */
async function newestDeliveries(sql: Sql, selection: PageSelection, limit: number): Promise<DeliveryKey[]> {
  const tallies = await talliesIn(sql, selection);
  if (!asksOfEvents(selection) || totalOf(tallies) <= FEW) return throughLanes(sql, tallies, selection, limit);
  // Last month's dead letters are not to be looked for among this month's events.
  const heads = selection.seq ? null : await throughLanes(sql, tallies, { ...selection, ...ANY_EVENT }, 1);
  const high = heads ? Math.max(0, ...heads.map(({ event_seq }) => event_seq)) : selection.high;
  const found = await throughEvents(sql, { ...selection, high }, limit);
  if (selection.found_lanes.length === 0) return found;
  const inFoundLanes = { ...selection, ...NO_SEARCH, lanes: selection.found_lanes, found_lanes: [] };
  return [...found, ...(await newestDeliveries(sql, inFoundLanes, limit))];
}

const ON_THE_PAGE = `${ITS_DELIVERIES} d where ${DELIVERY_FITS} and ${NOT_SHOWN}`;
const READ_KEYS = `select d.event_seq, d.slot from unnest(:seqs::bigint[]) as e (seq), ${ON_THE_PAGE}`;

async function throughEvents(sql: Sql, selection: PageSelection, limit: number): Promise<DeliveryKey[]> {
  const seqs = await newestEvents(
    sql,
    selection,
    `${IS_FOUND} and exists (select from ${ON_THE_PAGE} offset 0)`,
    limit,
  );
  return sql(READ_KEYS, { ...selection, seqs });
}

async function throughLanes(
  sql: Sql,
  tallies: Tally[],
  selection: PageSelection,
  limit: number,
): Promise<DeliveryKey[]> {
  // Each run has its own lane and state.
  const values = { ...selection, lanes: null, states: null, asks_of_events: asksOfEvents(selection), limit };
  async function merge(table: string, runs: Tally[], failure?: string): Promise<DeliveryKey[]> {
    const [run_lanes, run_states] = [runs.map(({ lane_id }) => lane_id), runs.map(({ state }) => state)];
    return runs.length > 0 ? sql(mergingRuns(table, failure), { ...values, run_lanes, run_states }) : [];
  }
  const waiting = tallies.filter(({ state }) => state === "pending" || state === "retrying");
  const finished = tallies.filter(({ state }) => state !== "pending" && state !== "retrying");
  const category = selection.category && "d.category";
  return [
    ...(await merge("(select *, null::timestamptz as finished_at from waiting_deliveries)", waiting, category)),
    ...(await merge("finished_deliveries", finished, selection.cause ? CAUSE : category)),
  ];
}

/**
 * Each lane and state is a run of an index, already in order. Only the runs with the newest heads can reach the page,
 * and once there are `:limit` of them, nothing older than the last head can.
 * With `failure`, it takes the index that begins with that expression, and has no delivered rows.
 */
function mergingRuns(table: string, failure?: string): string {
  const newest = `
    select d.event_seq, d.slot from ${table} d
    where ${DELIVERY_FITS} and ${NOT_SHOWN}
      and (not :asks_of_events::boolean or exists (
        select from (select * from events where seq = d.event_seq offset 0) e where ${ITS_EVENT_FITS}))
      and ${failure ? "d.lane_id = run.lane_id and d.state <> 'delivered'" : "d.lane_id = any(array[run.lane_id])"}
      and d.state = run.state and d.event_seq between run.low and :high::bigint
    order by ${failure ?? "d.lane_id"} desc, d.event_seq desc, d.slot desc`;
  return `
    with heads as (
      select run.lane_id, run.state, head.event_seq
      from (select distinct *, :low::bigint as low
            from unnest(:run_lanes::int[], :run_states::text[]) as runs (lane_id, state)) run,
           lateral (${newest} limit 1) head
      order by head.event_seq desc, head.slot desc limit :limit::int)
    select found.*
    from (select lane_id, state, case count(*) over () when :limit then min(event_seq) over () else :low end as low
          from heads) run,
         lateral (${newest} limit :limit) found
    order by found.event_seq desc, found.slot desc limit :limit`;
}
