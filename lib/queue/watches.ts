// What the database holds for the watches: the signs that ingest leaves, how each watch stands, and the time that they go
// by, which knows when Tierhook itself was out of service and when the clock was changed.
import { type Context, perContext } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { roomOf } from "@/lib/base/room";
import type { Configuration } from "@/lib/config/configuration";
import type { WatchSettings } from "@/lib/config/watches";
import { prefixOf } from "@/lib/events/patterns";
import { accountScope, pairScope } from "@/lib/events/scope";
import { afterStep, type ClockStep, type Outage, type WatchState, watchesOf } from "@/lib/policy/watch";
import type { PlannedEvent } from "./plan";

const NOTE_SIGNS = `
  insert into watch_signs (event_id, type, source_id, scopes)
  select * from jsonb_to_recordset(:signs::jsonb) as sign (event_id text, type text, source_id text, scopes jsonb)`;

export function isWatched(configuration: Configuration, { event }: PlannedEvent): boolean {
  return configuration.watches.size > 0 && watchesOf(configuration, event.type).length > 0;
}

/** Leaves word of new events for the watches. It commits with them, so a watch cannot miss one that commits late. */
export async function noteForWatches(sql: Sql, configuration: Configuration, fresh: PlannedEvent[]): Promise<void> {
  const signs = new Map<string, object>();
  for (const { event, plan } of fresh.filter((item) => isWatched(configuration, item))) {
    const { event_id, type, subject } = event;
    const source_id = configuration.sources.get(prefixOf(type))?.id;
    const scopes = ["global", plan.account && accountScope(plan.account), subject.pair && pairScope(subject.pair)];
    // Of a commit's events that are alike, the last says all that a watch needs.
    const alike = JSON.stringify([type, scopes]);
    signs.delete(alike);
    signs.set(alike, { event_id, type, source_id, scopes });
  }
  if (signs.size > 0) await sql(NOTE_SIGNS, { signs: JSON.stringify([...signs.values()]) });
}

const TIMES = ["counts_from", "last_seen_at", "due_at", "missed_at", "started_at"] as const;
const STATE = [...TIMES, "retell", "failure_id", "run_seconds"];

const READ_STATES = `
  select id, settings, ${STATE} from watches
  where settings ->> 'enabled' is distinct from 'false'
    and (:ids::uuid[] is null or id = any(:ids)
         or :or_due::boolean and (retell or missed_at is null and least(due_at, started_at) <= now()))`;

const SAVE_STATES = `
  update watches set (${STATE}) = (${STATE.map((column) => `given.${column}`)})
  from jsonb_populate_recordset(null::watches, :states::jsonb) given where watches.id = given.id`;

/**
 * Applies `change` to the watches that are switched on, all or those with these `ids`, and stores what has changed.
 * `or_due` adds those that may have to be told as missed.
 */
export async function changeStates(
  sql: Sql,
  { ids, or_due = false }: { ids?: string[]; or_due?: boolean },
  change: (state: WatchState, id: string, settings: WatchSettings) => WatchState | Promise<WatchState>,
): Promise<void> {
  const rows = await sql<WatchState & { id: string; settings: WatchSettings }>(READ_STATES, { ids, or_due });
  const changed: object[] = [];
  for (const { id, settings, ...stored } of rows) {
    const was = { ...stored, ...timesAs(Number, stored) };
    const is = await change(was, id, settings);
    if (is !== was) changed.push({ id, ...is, ...timesAs((time) => new Date(time), is) });
  }
  if (changed.length > 0) await sql(SAVE_STATES, { states: JSON.stringify(changed) });
}

function timesAs(convert: (time: number) => unknown, state: WatchState): object {
  return Object.fromEntries(TIMES.map((column) => [column, state[column] && convert(state[column])]));
}

/** Workers check every 2 s. A longer gap is an outage, or a step of the clock. */
const GAP_MS = 8000;
const SERVING_EVERY_MS = 5000;
const UNSERVED_MS = 3 * SERVING_EVERY_MS;

export interface CheckTime {
  now: number;
  /** Those that are over, or that a full disk causes. */
  outages: Outage[];
  /** No web process runs. That may last for ever, so it is told with a miss and does not put it off. */
  unserved?: Outage;
}

const LOCK_CLOCK = `
  with before as (select * from watch_clock for update skip locked)
  update watch_clock set checked_at = clock_timestamp() from before
  returning watch_clock.checked_at as now, before.checked_at, before.serving_at, before.set_back_ms`;

const NOTE_OUTAGE = `
  with forgotten as (delete from outages where ended_at < now() - interval '31 days' and began_at <> :began)
  insert into outages values (:began, now()) on conflict (began_at) do update set ended_at = now()`;

const OUTAGES = `
  select lower(outage) as began, upper(outage) as ended
  from unnest((select range_agg(tstzrange(began_at, ended_at)) from outages where began_at < ended_at)) outage`;

/** Nothing while another worker checks the watches, or an edit changes them. */
export async function beginCheck(sql: Sql): Promise<CheckTime | undefined> {
  const [clock] = await sql<{ now: Date; checked_at: Date; serving_at: Date | null; set_back_ms: number }>(LOCK_CLOCK);
  if (!clock) return undefined;
  const [now, from] = [Number(clock.now), Number(clock.checked_at)];
  if (now < from) await setBack(sql, from, now);
  if (now - from > GAP_MS) {
    await sql(NOTE_OUTAGE, { began: clock.checked_at });
    // A gap as long as an earlier step back is most likely that clock being put right.
    const ms = clock.set_back_ms;
    if (ms > 0 && now - from > ms - GAP_MS) await follow(sql, { from, ms, since: 0 });
  }
  const outages = await sql<{ began: Date; ended: Date }>(OUTAGES);
  const served = Number(clock.serving_at ?? now);
  return {
    now,
    outages: outages.map(({ began, ended }) => [Number(began), Number(ended)]),
    ...(now - served > UNSERVED_MS && { unserved: [served, now] }),
  };
}

const FORGET_OUTAGES_AHEAD = "delete from outages where ended_at > clock_timestamp() returning *";
const NOTE_SET_BACK = "update watch_clock set set_back_ms = set_back_ms - :ms";

async function setBack(sql: Sql, from: number, now: number): Promise<void> {
  const ahead = await sql<{ began_at: Date; ended_at: Date }>(FORGET_OUTAGES_AHEAD);
  // When the clock leapt ahead, that looked like an outage. The times from before it are right as they are.
  const leap = ahead.find(({ began_at, ended_at }) => Number(ended_at) - Number(began_at) > from - now - GAP_MS);
  await follow(sql, { from, ms: now - from, since: leap ? (Number(leap.began_at) + Number(leap.ended_at)) / 2 : 0 });
}

async function follow(sql: Sql, step: ClockStep): Promise<void> {
  await changeStates(sql, {}, (state, _, settings) => afterStep(settings, state, step));
  if (step.since === 0) await sql(NOTE_SET_BACK, { ms: step.ms });
}

const SERVE = `
  with before as (select serving_at from watch_clock for update)
  update watch_clock set serving_at = case when :has_room then now() else coalesce(before.serving_at, now()) end from before
  returning before.serving_at, now()`;

const servingOf = perContext(() => ({ wasServing: false }));

/**
 * A web process calls this for as long as it lives, and it gives the ms until the next call. Events are turned away
 * before it has started, while its database is away, and while the disk is full.
 */
export async function noteServing(ctx: Context): Promise<number> {
  const [own, hasRoom] = [servingOf(ctx), roomOf(ctx).takes === "all"];
  const [clock] = await ctx.db.sql<{ serving_at: Date | null; now: Date }>(SERVE, { has_room: hasRoom });
  const isUnbroken = own.wasServing && hasRoom && Number(clock?.now) - Number(clock?.serving_at) < UNSERVED_MS;
  if (clock?.serving_at && !isUnbroken) await ctx.db.sql(NOTE_OUTAGE, { began: clock.serving_at });
  own.wasServing = hasRoom;
  return SERVING_EVERY_MS;
}
