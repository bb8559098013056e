// Ingest knows nothing of watches. One worker at a time reads what has come in since the last check.
import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import type { Configuration } from "@/lib/config/configuration";
import type { WatchSettings } from "@/lib/config/watches";
import type { IncomingEvent } from "@/lib/events/event";
import { ownEvent } from "@/lib/events/own-event";
import { scheduleInWords } from "@/lib/events/schedule";
import type { SubjectRow } from "@/lib/events/scope";
import { dueAfterEvent, isOverdue } from "@/lib/policy/watch";
import { storeTakenEvents } from "@/lib/queue/enqueue";
import { currentConfiguration } from "@/lib/routing/current";
import { countsSubject, countsType } from "./counts";

/** An event's `received_at` is when its transaction began, and it may become visible this much later. */
const LATE_MS = 15_000;
/** The most events that one check reads. After a time without workers, it takes several to catch up. */
const MOST_EVENTS = 100_000;

interface Clock {
  now: Date;
  resumed_at: Date;
  /** The events of this span are read now. */
  since: Date;
  until: Date;
}

/**
 * Takes the turn, unless another worker has it or has just checked. A gap between two checks means that Tierhook or
 * its database was down, and a full disk refuses events too.
 */
const TAKE_TURN = `
  with turn as (
    select greatest(read_until, (select min(counts_from) from watches where due_at is not null)) as since
    from watch_clock
    where read_until < checked_at or checked_at not between now() - interval '1 second' and now()
    for update skip locked)
  update watch_clock set
    checked_at = now(),
    read_until = coalesce((select received_at from events where received_at > since
                           order by received_at offset ${MOST_EVENTS} limit 1), now()),
    resumed_at = case when checked_at < now() - interval '8 seconds'
                        or exists (select from troubles where subject = 'disk' and state = 'full')
                      then now() else least(resumed_at, now()) end
  from turn returning now(), resumed_at, since, read_until as until`;

/** Events from before the clock was set back must not count again when it reaches their time. */
const HEARD = `
  select type, pair_uid, account_provider, account_email, max(received_at) as at
  from events where received_at > $1 and received_at <= $2 and seq > (select last_event_seq from clock)
  group by 1, 2, 3, 4`;

type Heard = SubjectRow & { type: string; at: Date };

interface Row {
  id: string;
  settings: WatchSettings;
  counts_from: Date;
  last_seen_at: Date | null;
  due_at: Date;
  missed_at: Date | null;
}

/** Notes which watches have had their event, and tells of those that are missed or back. True while it is behind. */
export async function checkWatches(ctx: Context, cached: Configuration): Promise<boolean> {
  if (![...cached.watches.values()].some(({ settings }) => settings.enabled !== false)) return false;
  const configuration = await currentConfiguration(ctx);
  let isBehind = false;
  await storeTakenEvents(ctx, async (sql) => {
    const [clock] = await sql<Clock>(TAKE_TURN);
    if (!clock) return [];
    isBehind = clock.until < clock.now;
    return check(sql, configuration, clock, isBehind);
  });
  return isBehind;
}

async function check(
  sql: Sql,
  configuration: Configuration,
  clock: Clock,
  isBehind: boolean,
): Promise<IncomingEvent[]> {
  const { now, since, until, resumed_at } = clock;
  const isMissed = ({ settings, due_at, missed_at }: Row): boolean =>
    !isBehind && !missed_at && isOverdue(settings, Number(due_at), Number(resumed_at), Number(now));
  const due = await sql<Row>("select * from watches where due_at <= now() and missed_at is null");

  // Each span is read again once its late events have committed, and all of it before a watch is called missed.
  const earlier = (time: Date): Date => new Date(Number(time) - LATE_MS);
  const heard = [
    ...(await sql<Heard>(HEARD, [earlier(since), due.some(isMissed) ? since : earlier(until)])),
    ...(await sql<Heard>(HEARD, [since, new Date(Number(until) + 1)])),
  ];
  const seen = latestByWatch(configuration, heard);
  const rows =
    seen.size === 0
      ? due
      : await sql<Row>("select * from watches where id = any($1::uuid[]) and due_at is not null", [
          [...seen.keys(), ...due.map(({ id }) => id)],
        ]);

  const events: IncomingEvent[] = [];
  const changed: Row[] = [];
  for (const stored of rows) {
    const at = seen.get(stored.id);
    let row = stored;
    if (at && at >= row.counts_from && Number(at) > Number(row.last_seen_at)) {
      if (row.missed_at) events.push(notice("recovered", row, at));
      row = { ...row, last_seen_at: at, due_at: new Date(dueAfterEvent(row.settings, Number(at))), missed_at: null };
    } else if (isMissed(row)) {
      events.push(notice("missed", row, now));
      row = { ...row, missed_at: now };
    }
    if (row !== stored) changed.push(row);
  }
  if (changed.length > 0) {
    await sql(
      `update watches set last_seen_at = given.last_seen_at, due_at = given.due_at, missed_at = given.missed_at
       from jsonb_populate_recordset(null::watches, $1::jsonb) given where watches.id = given.id`,
      [JSON.stringify(changed)],
    );
  }
  return events;
}

/** By id, when each watch's newest event among these came. */
function latestByWatch(configuration: Configuration, heard: Heard[]): Map<string, Date> {
  const byType = new Map<string, Heard[]>();
  for (const row of heard) {
    if (!byType.has(row.type)) byType.set(row.type, []);
    byType.get(row.type)?.push(row);
  }
  const latest = new Map<string, Date>();
  for (const { id, settings } of configuration.watches.values()) {
    for (const [type, rows] of byType) {
      if (!countsType(configuration, settings, type)) continue;
      for (const row of rows) {
        if (Number(row.at) > Number(latest.get(id) ?? 0) && countsSubject(settings, row)) latest.set(id, row.at);
      }
    }
  }
  return latest;
}

function notice(what: "missed" | "recovered", row: Row, at: Date): IncomingEvent {
  const { settings } = row;
  const data = {
    watch: settings.name,
    expected: `${settings.events.join(" or ")} ${scheduleInWords(settings)}`,
    last_seen_at: row.last_seen_at,
    due_at: row.due_at,
    silent_seconds: Math.round((Number(at) - Number(row.last_seen_at ?? row.counts_from)) / 1000),
  };
  return ownEvent(`tierhook.watch.${what}`, `watch:${row.id}`, data, at);
}

/** A web process calls this as it starts: events may have been turned away while the workers ran. */
export async function renewGrace(ctx: Context): Promise<void> {
  await ctx.db.sql("update watch_clock set resumed_at = now()");
}
