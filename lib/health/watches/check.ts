// Ingest leaves a sign for each event that a watch waits for. One worker at a time takes them, and tells what is overdue.
import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { type Configuration, pairAt } from "@/lib/config/configuration";
import type { Watch } from "@/lib/config/watches";
import { type IncomingEvent, ownEvent } from "@/lib/events/event";
import { prefixOf } from "@/lib/events/patterns";
import { scheduleInWords } from "@/lib/events/schedule";
import { subjectAt } from "@/lib/events/scope";
import type { Wording } from "@/lib/events/wording";
import { readScope } from "@/lib/ingest/parse";
import {
  afterSign,
  countsType,
  graceBegins,
  graceOf,
  isOverdue,
  jobOf,
  missOf,
  type WatchSign,
  type WatchState,
  watchesOf,
} from "@/lib/policy/watch";
import { storeTakenEvents } from "@/lib/queue/enqueue";
import { beginCheck, type CheckTime, changeStates } from "@/lib/queue/watches";
import { currentConfiguration } from "@/lib/routing/current";

/** After a time without workers, it takes several checks to catch up. */
const MOST_SIGNS = 5000;

const TAKE_SIGNS = `
  with taken as (
    delete from watch_signs where id = any(array(select id from watch_signs order by id limit ${MOST_SIGNS}))
    returning *)
  select least(received_at, clock_timestamp()) as at, event_id, type, source_id, scopes from taken order by id`;

interface SignRow {
  at: Date;
  event_id: string;
  type: string;
  source_id: string | null;
  scopes: (string | null)[];
}

/** Notes which watches have had their event, and tells of those that are missed or back. True while it is behind. */
export async function checkWatches(ctx: Context, cached: Configuration): Promise<boolean> {
  if (![...cached.watches.values()].some(({ settings }) => settings.enabled !== false)) return false;
  let isBehind = false;
  await storeTakenEvents(ctx, async (sql) => {
    const time = await beginCheck(sql);
    if (!time) return [];
    // An edit of a watch takes the same lock, so these are the watches that the signs were left for.
    const configuration = await currentConfiguration(ctx);
    const rows = await sql<SignRow>(TAKE_SIGNS);
    isBehind = rows.length === MOST_SIGNS;
    return check(sql, configuration, time, signsByWatch(configuration, rows), isBehind);
  });
  return isBehind;
}

function signsByWatch(configuration: Configuration, rows: SignRow[]): Map<string, WatchSign[]> {
  const sources = new Map([...configuration.sources.values()].map((source) => [source.id, source]));
  const signs = new Map<string, WatchSign[]>();
  for (const { at, event_id, type: sentAs, source_id, scopes } of rows) {
    // The source may have been renamed since.
    const source = sources.get(source_id ?? "");
    const type = source ? source.name + sentAs.slice(sentAs.indexOf(".")) : sentAs;
    for (const { id, settings } of watchesOf(configuration, type)) {
      if (!scopes.includes(settings.scope ?? "global")) continue;
      const step = jobOf(configuration, settings) && type.slice(prefixOf(type).length + 1);
      if (!signs.has(id)) signs.set(id, []);
      signs.get(id)?.push({ at: Number(at), event_id, counts: countsType(configuration, settings.events, type), step });
    }
  }
  return signs;
}

async function check(
  sql: Sql,
  configuration: Configuration,
  time: CheckTime,
  signsOf: Map<string, WatchSign[]>,
  isBehind: boolean,
): Promise<IncomingEvent[]> {
  const events: IncomingEvent[] = [];
  await changeStates(sql, { ids: [...signsOf.keys()], or_due: true }, async (was, id, settings) => {
    const watch = configuration.watches.get(id) as Watch;
    const signs = signsOf.get(id) ?? [];
    const job = jobOf(configuration, settings);
    let state = signs.reduce((before, sign) => afterSign(settings, before, sign), was);

    const isHeard = state.last_seen_at !== was.last_seen_at;
    const isWell = !job || (signs.some(({ step }) => step === "ok") && !state.failure_id);
    if (was.missed_at !== null && isHeard && isWell) {
      if (isOverdue(settings, state.due_at, [], time.now)) {
        // That sign is itself too old. A job's `ok` has closed its problem all the same.
        if (job) state = { ...state, retell: true };
      } else {
        // News from before the miss would be stale, and close nothing.
        const at = Math.max(state.last_seen_at ?? 0, was.missed_at);
        events.push(notice(configuration, watch, "recovered", was, at, job && { reason: "succeeded" }));
        state = { ...state, missed_at: null, retell: false };
      }
    }

    const isMissed = state.missed_at === null && isOverdue(settings, graceBegins(state), time.outages, time.now);
    if (!isBehind && (isMissed || state.retell)) {
      events.push(await missed(sql, configuration, watch, state, time));
      state = { ...state, missed_at: time.now, retell: false };
    }
    return state;
  });
  return events;
}

const READ_WORDS = "select title, message from events where event_id = :id";

/** Says which it is: a run has not ended, the last one failed, or nothing has come. */
async function missed(
  sql: Sql,
  configuration: Configuration,
  watch: Watch,
  state: WatchState,
  { now, outages, unserved }: CheckTime,
): Promise<IncomingEvent> {
  const { settings } = watch;
  const tell = (more: object): IncomingEvent => ({
    ...notice(configuration, watch, "missed", state, now, more),
    level: missOf(configuration, settings).level,
  });
  const job = jobOf(configuration, settings);
  // Where a failure counts as a sign of life, it is not what the watch is missed for.
  if (job && state.failure_id && !state.started_at && !settings.events.includes(`${job.name}.failed`)) {
    // In the failure's own words, so that its problem keeps the cause, and an acknowledgement of it holds.
    const [words] = await sql<Wording>(READ_WORDS, { id: state.failure_id });
    return { ...tell({ reason: "failed" }), ...words };
  }
  const expectedFrom = Math.max(graceBegins(state) - graceOf(settings) * 1000, state.last_seen_at ?? 0);
  const [outage] = [...outages, ...(unserved ? [unserved] : [])]
    .filter(([, ended]) => ended > expectedFrom)
    .sort((one, other) => other[1] - other[0] - (one[1] - one[0]));
  return tell({
    ...(state.started_at ? { reason: "hung", started_at: new Date(state.started_at) } : { reason: "silent" }),
    ...(outage && { outage_began_at: new Date(outage[0]), outage_ended_at: new Date(outage[1]) }),
  });
}

function notice(
  configuration: Configuration,
  { id, settings }: Watch,
  what: "missed" | "recovered",
  { last_seen_at, counts_from, due_at }: WatchState,
  at: number,
  more: object = {},
): IncomingEvent {
  const data = {
    watch: settings.name,
    expected: `${settings.events.join(" or ")} ${scheduleInWords(settings)}`,
    last_seen_at: last_seen_at && new Date(last_seen_at),
    due_at: new Date(due_at),
    silent_seconds: Math.round((at - (last_seen_at ?? counts_from)) / 1000),
    ...more,
  };
  const event = ownEvent(`tierhook.watch.${what}`, `watch:${id}`, data, new Date(at));
  const job = jobOf(configuration, settings);
  const { scope } = missOf(configuration, settings);
  const { pair, account } = subjectAt(scope);
  return {
    ...event,
    ...readScope({ pair_id: pair, pair_label: pairAt(configuration, scope)?.label, account: { ...account } }),
    source: JSON.stringify({ ...JSON.parse(event.source), job: job?.id }),
  };
}
