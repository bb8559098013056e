import type { Context } from "@/lib/base/context";
import { type DeliveryKey, type DeliveryState, parseDeliveryId } from "@/lib/events/delivery";
import type { DeliveryFilter } from "@/lib/history/deliveries/filter";
import {
  asksOfEvents,
  type Selection,
  type Snapshot,
  selectionsOf,
  snapshotOf,
  talliesIn,
} from "@/lib/history/deliveries/selection";
import { binder } from "@/lib/history/events/match";
import { totalOf } from "@/lib/queue/tallies";

export function snapshotOfIds(ids: string[], states: DeliveryState[]): Snapshot {
  return {
    query: `select distinct d.event_seq, d.slot, d.replays
            from unnest($1::bigint[], $2::int[]) as wanted (event_seq, slot),
                 lateral (select * from finished_deliveries where event_seq = wanted.event_seq and slot = wanted.slot offset 0) d
            where d.state = any($3::text[])`,
    values: [...keyColumns(ids), states],
  };
}

/** A search in the filter reads payloads, so this is for operators. */
export async function snapshotOfFilter(ctx: Context, filter: DeliveryFilter, except: string[] = []): Promise<Snapshot> {
  const all = await snapshotOf(ctx.db.sql, await selectionsOf(ctx, filter, true));
  if (except.length === 0) return all;
  const bind = binder(all.values);
  const [seqs, slots] = keyColumns(except);
  const left = `select * from unnest(${bind(seqs, "bigint[]")}, ${bind(slots, "int[]")})`;
  return { ...all, query: `select * from (${all.query}) every where (event_seq, slot) not in (${left})` };
}

function keyColumns(ids: string[]): number[][] {
  const keys = ids.map(parseDeliveryId).filter((key): key is DeliveryKey => key !== null);
  return [keys.map(({ event_seq }) => event_seq), keys.map(({ slot }) => slot)];
}

/** How many deliveries match. From the tallies where they can tell, since a page asks before each action. */
export async function countMatching(ctx: Context, filter: DeliveryFilter): Promise<number> {
  const selections = await selectionsOf(ctx, filter, true);
  const [only, ...others] = selections;
  if (only && others.length === 0 && isTallied(only)) return totalOf(await talliesIn(ctx.db.sql, only));
  return countSnapshot(ctx, await snapshotOf(ctx.db.sql, selections));
}

export async function countSnapshot(ctx: Context, { query, values }: Snapshot): Promise<number> {
  return totalOf(await ctx.db.sql(`select count(*) from (${query}) matched`, values));
}

function isTallied(selection: Selection): boolean {
  const { since, until, finished, category, cause, states } = selection;
  const timed = since || until || finished.since || finished.until;
  return (
    !asksOfEvents(selection) && !timed && !((category || cause) && states.some((state) => state !== "dead_letter"))
  );
}
