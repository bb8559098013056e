// The time that the watches go by: when Tierhook itself was out of service, and when the clock was changed.
import { type Context, perContext } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { roomOf } from "@/lib/base/room";
import type { WatchSettings } from "@/lib/config/watches";
import { afterStep, type ClockStep, type Outage } from "@/lib/policy/watch";
import { readStates, saveStates } from "@/lib/queue/watches";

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
  with forgotten as (delete from outages where ended_at < now() - interval '31 days' and began_at <> $1)
  insert into outages values ($1, now()) on conflict (began_at) do update set ended_at = now()`;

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
    await sql(NOTE_OUTAGE, [clock.checked_at]);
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

async function setBack(sql: Sql, from: number, now: number): Promise<void> {
  const ahead = await sql<{ began_at: Date; ended_at: Date }>(
    "delete from outages where ended_at > clock_timestamp() returning *",
  );
  // When the clock leapt ahead, that looked like an outage. The times from before it are right as they are.
  const leap = ahead.find(({ began_at, ended_at }) => Number(ended_at) - Number(began_at) > from - now - GAP_MS);
  await follow(sql, { from, ms: now - from, since: leap ? (Number(leap.began_at) + Number(leap.ended_at)) / 2 : 0 });
}

async function follow(sql: Sql, step: ClockStep): Promise<void> {
  const states = await readStates(sql, "true");
  for (const { id, settings } of await sql<{ id: string; settings: WatchSettings }>("select * from watches")) {
    const state = states.get(id);
    if (state) states.set(id, afterStep(settings, state, step));
  }
  await saveStates(sql, states);
  if (step.since === 0) await sql("update watch_clock set set_back_ms = set_back_ms - $1", [step.ms]);
}

const SERVE = `
  with before as (select serving_at from watch_clock for update)
  update watch_clock set serving_at = case when $1 then now() else coalesce(before.serving_at, now()) end from before
  returning before.serving_at, now()`;

const servingOf = perContext(() => ({ wasServing: false }));

/**
 * A web process calls this for as long as it lives, and it gives the ms until the next call. Events are turned away
 * before it has started, while its database is away, and while the disk is full.
 */
export async function noteServing(ctx: Context): Promise<number> {
  const [own, hasRoom] = [servingOf(ctx), roomOf(ctx).takes === "all"];
  const [clock] = await ctx.db.sql<{ serving_at: Date | null; now: Date }>(SERVE, [hasRoom]);
  const isUnbroken = own.wasServing && hasRoom && Number(clock?.now) - Number(clock?.serving_at) < UNSERVED_MS;
  if (clock?.serving_at && !isUnbroken) await ctx.db.sql(NOTE_OUTAGE, [clock.serving_at]);
  own.wasServing = hasRoom;
  return SERVING_EVERY_MS;
}
