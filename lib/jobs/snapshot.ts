import type { Context } from "@/lib/context";
import { type DeliveryKey, type DeliveryState, parseDeliveryId } from "@/lib/deliveries/delivery";
import type { DeliveryFilter } from "@/lib/deliveries/filter";
import { asksOfEvents, deliveryConditions, type Selection, selectionsOf, talliesIn } from "@/lib/deliveries/selection";
import { binder, matchConditions } from "@/lib/events/match";
import { totalOf } from "@/lib/lanes/tallies";

/** A query for the `event_seq`, `slot` and `replays` of some finished deliveries. */
export interface Snapshot {
  query: string;
  values: unknown[];
}

export function snapshotOfIds(ids: string[], states: DeliveryState[]): Snapshot {
  const keys = [...new Set(ids)].map(parseDeliveryId).filter((key): key is DeliveryKey => key !== null);
  return {
    query: `select distinct d.event_seq, d.slot, d.replays
            from unnest($1::bigint[], $2::int[]) as wanted (event_seq, slot),
                 lateral (select * from finished_deliveries where event_seq = wanted.event_seq and slot = wanted.slot offset 0) d
            where d.state = any($3::text[])`,
    values: [keys.map(({ event_seq }) => event_seq), keys.map(({ slot }) => slot), states],
  };
}

export async function snapshotOfFilter(ctx: Context, filter: DeliveryFilter): Promise<Snapshot> {
  return snapshotOf(await selectionsOf(ctx, filter));
}

/** How many finished deliveries match. From the tallies where they can tell, since a page asks before each action. */
export async function countMatching(ctx: Context, filter: DeliveryFilter): Promise<number> {
  const selections = await selectionsOf(ctx, filter);
  const [only, ...others] = selections;
  if (only && others.length === 0 && isTallied(only)) return totalOf(await talliesIn(ctx.db.sql, only));
  return countSnapshot(ctx, snapshotOf(selections));
}

export async function countSnapshot(ctx: Context, { query, values }: Snapshot): Promise<number> {
  return totalOf(await ctx.db.sql(`select count(*) from (${query}) matched`, values));
}

function isTallied(selection: Selection): boolean {
  const { since, until, category, states } = selection;
  return !asksOfEvents(selection) && !since && !until && !(category && states.includes("discarded"));
}

function snapshotOf(selections: Selection[]): Snapshot {
  const values: unknown[] = [];
  const bind = binder(values);
  const branches = selections.map((selection) => {
    const join = asksOfEvents(selection) ? "join events e on e.seq = d.event_seq" : "";
    const where = [...deliveryConditions(selection, bind), ...matchConditions(selection.events, bind)];
    return `select d.event_seq, d.slot, d.replays from finished_deliveries d ${join} where ${where.join(" and ")}`;
  });
  return { query: branches.join(" union "), values };
}
