// What came in and what was refused is counted in memory and written once a second. So a flood costs the database
// little, and requests do not queue for a source's row.
import { hash } from "node:crypto";
import ipaddr from "ipaddr.js";
import { type Context, perContext } from "@/lib/base/context";
import type { Source } from "@/lib/config/sources";
import { ingestCounters } from "./accept";
import type { Receipt } from "./schemas";

/** Why a request was refused, and whose it was. Nothing in it may come from the request's body. */
interface Cause {
  code: string;
  detail: string;
  address: string;
  token: string | null;
  source_id?: string;
}

/** A row's counts since the last write. The times are by `performance.now()`, and are stored by the database's clock. */
interface Tally extends Partial<Cause> {
  /** Refusals with a known token or source are kept apart from strangers', which could otherwise push them out. */
  group: "sources" | "named" | "strangers";
  /** Of the source, or of the row in `refusals`. */
  id: string;
  accepted: number;
  duplicates: number;
  refused: number;
  first: number;
  last: number;
  /** When a request was last taken. */
  heard?: number;
  last_event_id?: string;
}

const MOST_CAUSES = 100;
const FLUSH_MS = 1000;
export const REFUSAL_DAYS = 7;

const bufferOf = perContext(() => ({
  groups: { sources: new Map(), named: new Map(), strangers: new Map() } as Record<Tally["group"], Map<string, Tally>>,
  timer: undefined as NodeJS.Timeout | undefined,
  flushed: Promise.resolve(),
}));

export function countReceipt(ctx: Context, { id }: Source, { accepted, duplicates, event_ids }: Receipt): void {
  const newest = accepted > 0 && { last_event_id: event_ids.at(-1) };
  add(ctx, { group: "sources", id, accepted, duplicates, heard: performance.now(), ...newest });
}

export function recordRefusal(ctx: Context, cause: Cause): void {
  const { code, token, source_id, address, detail } = cause;
  ingestCounters(ctx).refused++;
  if (source_id) add(ctx, { group: "sources", id: source_id, refused: 1 });
  const sender = token ?? source_id;
  const id = hash("sha256", JSON.stringify([code, sender, address, causeOf(detail)]), "base64url");
  add(ctx, { group: sender ? "named" : "strangers", id, refused: 1, ...cause });
}

/** Anyone can write X-Forwarded-For, so only a proxy on this machine is believed, and only in the hop that it added. */
export function senderAddress(peer: string, forwardedFor: string | string[] = ""): string {
  if (!ipaddr.isValid(peer)) return peer;
  const direct = ipaddr.process(peer);
  const hop = String(forwardedFor).split(",").at(-1)?.trim() ?? "";
  const isForwarded = direct.range() === "loopback" && hop.length <= 45 && ipaddr.isValid(hop);
  return (isForwarded ? ipaddr.process(hop) : direct).toString();
}

/** Details that differ only in their numbers, such as a line or an index, are one cause. */
export function causeOf(detail: string): string {
  return detail.replace(/^\d+[.:] ?| \(and .*|\d+/g, "");
}

function add(ctx: Context, counts: Partial<Tally> & Pick<Tally, "group" | "id">): void {
  const now = performance.now();
  const more = { accepted: 0, duplicates: 0, refused: 0, first: now, last: now, ...counts };
  const buffer = bufferOf(ctx);
  const tallies = buffer.groups[more.group];
  const before = tallies.get(more.id);
  // Put back at the end, so that the first key is the one to drop: it was counted longest ago.
  tallies.delete(more.id);
  tallies.set(more.id, before ? sum(before, more) : more);
  if (more.group !== "sources" && tallies.size > MOST_CAUSES) tallies.delete(tallies.keys().next().value as string);
  buffer.timer ??= setTimeout(() => {
    buffer.timer = undefined;
    void flushTallies(ctx);
  }, FLUSH_MS).unref();
}

function sum(one: Tally, other: Tally): Tally {
  const [earlier, later] = one.last > other.last ? [other, one] : [one, other];
  return {
    ...earlier,
    ...later,
    accepted: one.accepted + other.accepted,
    duplicates: one.duplicates + other.duplicates,
    refused: one.refused + other.refused,
    first: earlier.first,
  };
}

/** Writes what this process has counted. It never fails: what cannot be written now waits for the next time. */
export function flushTallies(ctx: Context): Promise<void> {
  const buffer = bufferOf(ctx);
  buffer.flushed = buffer.flushed.then(async () => {
    const groups = Object.values(buffer.groups);
    const taken = groups.flatMap((tallies) => [...tallies.values()]);
    if (taken.length === 0) return;
    for (const tallies of groups) tallies.clear();
    try {
      await ctx.db.sql(WRITE, { tallies: JSON.stringify(taken), now: performance.now() });
    } catch (err) {
      ctx.log.debug({ err }, "the counts of requests were not recorded yet");
      for (const tally of taken) add(ctx, tally);
      return;
    }
    // If this fails, the next write drops them.
    if (taken.some(({ code }) => code)) await ctx.db.sql(DROP_OLD_REFUSALS).catch(() => {});
  });
  return buffer.flushed;
}

const timeOf = (column: string): string => `date_trunc('milliseconds', now() - (:now - ${column}) * interval '1 ms')`;

/** A tally with a `code` is a refusal's, and one without is a source's. */
const WRITE = `
  with tallies as (
    select * from json_to_recordset(:tallies) as tally (
      id text, accepted bigint, duplicates bigint, refused bigint, first float8, last float8, heard float8,
      last_event_id text, code text, token text, address text, detail text, source_id text)
  ), sources as (
    insert into source_tallies as stored
    select id, accepted, duplicates, refused, ${timeOf("heard")}, last_event_id
    from tallies where code is null order by id
    on conflict (source_id) do update set
      accepted = stored.accepted + excluded.accepted, duplicates = stored.duplicates + excluded.duplicates,
      refused = stored.refused + excluded.refused, last_heard_at = greatest(stored.last_heard_at, excluded.last_heard_at),
      last_event_id = coalesce(excluded.last_event_id, stored.last_event_id)
  )
  insert into refusals as stored
  select id, code, token, address, detail, refused, ${timeOf("first")}, ${timeOf("last")}, source_id
  from tallies where code is not null order by id
  on conflict (id) do update set
    detail = excluded.detail, count = stored.count + excluded.count, last_at = greatest(stored.last_at, excluded.last_at)`;

const DROP_OLD_REFUSALS = `
  delete from refusals where last_at < now() - interval '${REFUSAL_DAYS} days' or id in (
    select id from (
      select id, row_number() over (partition by coalesce(token, source_id) is null order by last_at desc) from refusals
    ) ranked
    where row_number > ${MOST_CAUSES})`;
