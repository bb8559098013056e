import { type Context, perContext } from "@/lib/base/context";
import type { Source } from "@/lib/config/sources";
import type { Receipt } from "../schemas";

interface Tally {
  accepted: number;
  duplicates: number;
  refused: number;
  /** By `performance.now()`. It is stored by the database's clock. */
  heard?: number;
  last_event_id?: string;
}

const FLUSH_MS = 1000;

const pendingOf = perContext(() => ({
  tallies: new Map<string, Tally>(),
  timer: undefined as NodeJS.Timeout | undefined,
  flushed: Promise.resolve(),
}));

export function countReceipt(ctx: Context, { id }: Source, { accepted, duplicates, event_ids }: Receipt): void {
  const last_event_id = accepted > 0 ? event_ids.at(-1) : undefined;
  add(ctx, id, { accepted, duplicates, refused: 0, heard: performance.now(), last_event_id });
}

export function countRefusal(ctx: Context, { id }: Source): void {
  add(ctx, id, { accepted: 0, duplicates: 0, refused: 1 });
}

/** Counts in memory and writes once a second, so that requests do not queue for the source's row. */
function add(ctx: Context, id: string, more: Tally): void {
  const pending = pendingOf(ctx);
  const tally = pending.tallies.get(id);
  pending.tallies.set(id, tally ? sum(tally, more) : more);
  pending.timer ??= setTimeout(() => {
    pending.timer = undefined;
    void flushTallies(ctx);
  }, FLUSH_MS).unref();
}

function sum(one: Tally, other: Tally): Tally {
  const [earlier, later] = (one.heard ?? 0) > (other.heard ?? 0) ? [other, one] : [one, other];
  return {
    accepted: one.accepted + other.accepted,
    duplicates: one.duplicates + other.duplicates,
    refused: one.refused + other.refused,
    heard: later.heard,
    last_event_id: later.last_event_id ?? earlier.last_event_id,
  };
}

/** Writes what this process has counted. It never fails: what cannot be written now waits for the next time. */
export function flushTallies(ctx: Context): Promise<void> {
  const pending = pendingOf(ctx);
  pending.flushed = pending.flushed.then(async () => {
    const rows = [...pending.tallies].map(([id, tally]) => ({ ...tally, id }));
    if (rows.length === 0) return;
    pending.tallies.clear();
    try {
      await ctx.db.sql(WRITE, [JSON.stringify(rows), performance.now()]);
    } catch (err) {
      ctx.log.debug({ err }, "the counts of sources were not recorded yet");
      for (const row of rows) add(ctx, row.id, row);
    }
  });
  return pending.flushed;
}

const WRITE = `
  insert into source_tallies as stored
  select id, accepted, duplicates, refused, date_trunc('milliseconds', now() - ($2 - heard) * interval '1 ms'), last_event_id
  from json_to_recordset($1)
    as tally (id text, accepted bigint, duplicates bigint, refused bigint, heard float8, last_event_id text)
  order by id
  on conflict (source_id) do update set
    accepted = stored.accepted + excluded.accepted, duplicates = stored.duplicates + excluded.duplicates,
    refused = stored.refused + excluded.refused, last_heard_at = greatest(stored.last_heard_at, excluded.last_heard_at),
    last_event_id = coalesce(excluded.last_event_id, stored.last_event_id)`;
