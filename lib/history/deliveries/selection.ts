// A filter of deliveries, as the parameters of conditions over a delivery `d` and its event `e`. See ../events/match.ts.
import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import type { Configuration } from "@/lib/config/configuration";
import { type DeliveryState, STATES } from "@/lib/events/delivery";
import { readTallies, type Tally, totalOf } from "@/lib/queue/tallies";
import { currentConfiguration } from "@/lib/routing/current";
import { asksOfEvents, EVENT_FITS, type EventMatch, IS_FOUND, matchOf } from "../events/match";
import { checked } from "../events/search";
import { type DeliveryFilter, spanOf } from "../filter";
import { DELIVERIES, ITS_DELIVERIES } from "./rows";

export type Selection = EventMatch & {
  states: DeliveryState[] | null;
  lanes: number[] | null;
  /** The lanes whose names the search finds. */
  found_lanes: number[];
  category?: string;
  cause?: string;
  finished_since: number | null;
  finished_until: number | null;
  /** Only the deliveries with these ids, and never those. */
  ids?: string[];
  except?: string[];
};

/** The cause of a failure, as the indexes have it. */
export const CAUSE = "cause_of(d.category, d.last_status, d.error_code)";

export const DELIVERY_FITS = `
  (:states::text[] is null or d.state = any(:states))
  and (:lanes::int[] is null or d.lane_id = any(:lanes))
  and (:category::text is null or d.category = any(array[:category]))
  and (:cause::text is null or ${CAUSE} = any(array[:cause]))
  and (:since::float8 is null or d.created_at >= time_of(:since))
  and (:until::float8 is null or d.created_at < time_of(:until))
  and (:finished_since::float8 is null or d.finished_at >= time_of(:finished_since))
  and (:finished_until::float8 is null or d.finished_at < time_of(:finished_until))
  and (:ids::text[] is null or d.event_seq || '-' || d.slot = any(:ids))
  and (:except::text[] is null or d.event_seq || '-' || d.slot <> all(:except))`;

/** SQL over `events e`. */
export const HAS_DELIVERY = `exists (select from ${ITS_DELIVERIES} d where ${DELIVERY_FITS} offset 0)`;

export const ITS_EVENT_FITS = `${EVENT_FITS} and (${IS_FOUND} or d.lane_id = any(:found_lanes::int[]))`;

/** What follows `from` in a statement about a `wholeSelection`. The planner drops the join when nothing is asked of events. */
export const SELECTED = `
  ${DELIVERIES} d left join events e on e.seq = d.event_seq where ${DELIVERY_FITS} and ${ITS_EVENT_FITS}`;

const READ_LANES = `
  select id, strpos(lower(name), lower(:q::text)) > 0 as found from lanes where :target::int is null or id = :target`;

export async function selectionOf(
  sql: Sql,
  configuration: Configuration,
  filter: DeliveryFilter,
  inPayloads: boolean,
): Promise<Selection> {
  const { category, cause, target, q } = filter;
  const [finished_since, finished_until] = spanOf(filter.finished_since, filter.finished_until);
  const ruledOut = [
    ...(category || cause ? ["pending", "delivered"] : []),
    ...(filter.finished_since || filter.finished_until ? ["pending", "retrying"] : []),
  ];
  const asked: readonly string[] = filter.state?.split(",") ?? STATES;
  // Naming the lanes, even if they are all, lets the planner use the indexes that begin with them.
  const lanes = await sql<{ id: number; found: boolean }>(READ_LANES, { q, target });
  return {
    ...(await matchOf(sql, configuration, filter, inPayloads)),
    states: STATES.filter((state) => asked.includes(state) && !ruledOut.includes(state)),
    lanes: lanes.map(({ id }) => id),
    found_lanes: lanes.filter(({ found }) => found).map(({ id }) => id),
    category,
    cause,
    finished_since,
    finished_until,
    ids: undefined,
    except: undefined,
  };
}

/** For `SELECTED`. Its checks are made on all of the history at once, where a list makes them page by page. */
export async function wholeSelection(ctx: Context, filter: DeliveryFilter, inPayloads: boolean): Promise<Selection> {
  const { sql } = ctx.db;
  return checked(sql, await selectionOf(sql, await currentConfiguration(ctx), filter, inPayloads), HAS_DELIVERY);
}

/** The counts of the lanes and states in which the selection can find anything. */
export async function talliesIn(sql: Sql, { lanes, states, category, cause }: Selection): Promise<Tally[]> {
  const tallies = await readTallies(sql, lanes);
  const fits = (tally: Tally): boolean =>
    (!category || tally.category === category) && (!cause || tally.cause === cause);
  return tallies.filter((tally) => states?.includes(tally.state) && (tally.state !== "dead_letter" || fits(tally)));
}

/** From the tallies where they can tell, since a page asks before each action. */
export async function countSelected(sql: Sql, selection: Selection): Promise<number> {
  const { since, until, finished_since, finished_until, except, category, cause, states } = selection;
  const isTallied =
    !asksOfEvents(selection) &&
    [since, until, finished_since, finished_until, except].every((term) => term == null) &&
    (!(category || cause) || states?.every((state) => state === "dead_letter"));
  return totalOf(await (isTallied ? talliesIn(sql, selection) : sql(`select count(*) from ${SELECTED}`, selection)));
}
