import { hash } from "node:crypto";
import { type Context, perContext } from "@/lib/base/context";
import type { Refusal } from "./schemas";

type RefusalCause = Pick<Refusal, "code" | "token" | "address" | "detail"> & { source_id?: string };

interface RefusalCount extends RefusalCause {
  count: number;
  /** By `performance.now()`. They are stored by the database's clock. */
  first: number;
  last: number;
}

/** This many with a known token or source, and as many without, so that strangers cannot push out the former. */
const MOST_GROUPS = 100;
const FLUSH_MS = 1000;
export const KEPT = "interval '7 days'";

const pendingOf = perContext(() => ({
  named: new Map<string, RefusalCount>(),
  strangers: new Map<string, RefusalCount>(),
  timer: undefined as NodeJS.Timeout | undefined,
  flushed: Promise.resolve(),
}));

/**
 * Counts a refused request in memory, so a flood costs the database one write a second. Nothing in `cause` may come
 * from the request's body. Details that differ only in their numbers, such as a line or an index, are one cause.
 */
export function recordRefusal(ctx: Context, cause: RefusalCause): void {
  const pending = pendingOf(ctx);
  const tallies = cause.token === null && !cause.source_id ? pending.strangers : pending.named;
  const key = JSON.stringify([
    cause.code,
    cause.token ?? cause.source_id,
    cause.address,
    cause.detail.replace(/^\d+[.:] ?| \(and .*|\d+/g, ""),
  ]);
  const now = performance.now();
  const tally = tallies.get(key) ?? { ...cause, count: 0, first: now, last: now };
  Object.assign(tally, { detail: cause.detail, count: tally.count + 1, last: now });
  // Put back at the end, so that the first key is the one to drop: it was refused longest ago.
  tallies.delete(key);
  tallies.set(key, tally);
  if (tallies.size > MOST_GROUPS) tallies.delete(tallies.keys().next().value as string);
  flushSoon(ctx);
}

/** Writes what this process has counted. It never fails: what cannot be written now waits for the next time. */
export function flushRefusals(ctx: Context): Promise<void> {
  const pending = pendingOf(ctx);
  pending.flushed = pending.flushed.then(async () => {
    try {
      for (const tallies of [pending.named, pending.strangers]) if (tallies.size > 0) await write(ctx, tallies);
    } catch (err) {
      ctx.log.debug({ err }, "refused requests were not recorded yet");
    }
  });
  return pending.flushed;
}

function flushSoon(ctx: Context): void {
  const pending = pendingOf(ctx);
  pending.timer ??= setTimeout(async () => {
    await flushRefusals(ctx);
    pending.timer = undefined;
    if (pending.named.size + pending.strangers.size > 0) flushSoon(ctx);
  }, FLUSH_MS).unref();
}

async function write({ db }: Context, tallies: Map<string, RefusalCount>): Promise<void> {
  const now = performance.now();
  const rows = [...tallies].map(([key, tally]) => ({ ...tally, key, id: hash("sha256", key, "base64url") }));
  await db.sql(
    `insert into refusals as stored
     select id, code, token, address, detail, count,
            date_trunc('milliseconds', now() - ($2 - first) * interval '1 ms'),
            date_trunc('milliseconds', now() - ($2 - last) * interval '1 ms'), source_id
     from json_to_recordset($1)
       as tally (id text, code text, token text, address text, detail text, count bigint, first float8, last float8,
                 source_id text)
     order by id
     on conflict (id) do update set
       detail = excluded.detail, count = stored.count + excluded.count, last_at = greatest(stored.last_at, excluded.last_at)`,
    [JSON.stringify(rows), now],
  );
  for (const { key, count } of rows) {
    const tally = tallies.get(key);
    if (tally && tally.count > count) Object.assign(tally, { count: tally.count - count, first: now });
    else tallies.delete(key);
  }
  await db.sql(
    `delete from refusals where last_at < now() - ${KEPT} or id in (
       select id from (
         select id, row_number() over (partition by coalesce(token, source_id) is null order by last_at desc) from refusals
       ) ranked
       where row_number > ${MOST_GROUPS})`,
  );
}
