// A change of the watches: what it makes of the configuration, and of how each watch stands.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Sql } from "@/lib/base/db/sql";
import { type FieldError, invalid, notFound, TierhookError } from "@/lib/base/errors";
import type { Configuration } from "@/lib/config/configuration";
import { changedKeys } from "@/lib/config/edits";
import { newWatchSchema, type Watch, type WatchPatch, type WatchSettings } from "@/lib/config/watches";
import { cronProblem, dueAfter, type WatchState } from "@/lib/policy/watch";
import { changeStates } from "@/lib/queue/watches";
import { storeTable } from "@/lib/routing/store";
import { type NamedKind, withNamed, withoutNulls } from "./named";

export const WATCHES: NamedKind<Watch, WatchPatch, WatchSettings> = {
  noun: "watch",
  list: "watches",
  tableSchema: newWatchSchema,
  nameOf: ({ settings }) => settings.name,
  tableOf: ({ settings: { name, events, ...rest } }) => ({ name, events, ...rest }),
  require({ watches }, id) {
    const watch = watches.get(id);
    if (!watch) throw notFound("such watch");
    return watch;
  },
  withPatch,
  planTable(configuration, was, table) {
    return { after: withNamed(configuration, withSettings(was, table)), errors: scheduleErrors(table) };
  },
  planDeletion(configuration, { id }) {
    const watches = new Map([...configuration.watches].filter(([other]) => other !== id));
    return { after: { ...configuration, watches } };
  },
};

/** What the schema cannot see in one member alone. */
function scheduleErrors({ every_seconds, cron }: WatchSettings): FieldError[] {
  if (!every_seconds && !cron) return [{ path: "every_seconds", message: "Give every_seconds or cron." }];
  if (every_seconds && cron) return [{ path: "cron", message: "Give every_seconds or cron, not both." }];
  const message = cron && cronProblem(cron);
  return message ? [{ path: "cron", message }] : [];
}

/** `enabled: true` and `scope: "global"` are the defaults, and are not stored. */
function withSettings(watch: Watch | undefined, given: WatchPatch): Watch {
  const usual = { ...(given.enabled && { enabled: null }), ...(given.scope === "global" && { scope: null }) };
  const settings = withoutNulls({ ...given, ...usual }) as WatchSettings;
  return { id: randomUUID(), managed: false, ...watch, settings };
}

function withPatch(configuration: Configuration, was: Watch | undefined, patch: WatchPatch): Configuration {
  // One kind of schedule replaces the other.
  const replaced = { ...(patch.cron && { every_seconds: null }), ...(patch.every_seconds && { cron: null }) };
  const watch = withSettings(was, { ...was?.settings, ...replaced, ...patch });
  const errors = scheduleErrors(watch.settings);
  if (errors.length > 0) throw invalid(errors);
  const { name } = watch.settings;
  if ([...configuration.watches.values()].some((other) => other !== was && other.settings.name === name)) {
    const message = `A watch named "${name}" exists already.`;
    throw new TierhookError("already_exists", message, { errors: [{ path: "name", message }] });
  }
  return withNamed(configuration, watch);
}

/** Gives each watch the patterns that `eventsOf` says. One that is left with none is deleted. */
export function withAwaited(configuration: Configuration, eventsOf: (watch: Watch) => string[]): Configuration {
  const watches = [...configuration.watches.values()]
    .map((watch) => ({ ...watch, settings: { ...watch.settings, events: eventsOf(watch) } }))
    .filter(({ settings }) => settings.events.length > 0);
  return { ...configuration, watches: new Map(watches.map((watch) => [watch.id, watch])) };
}

/** No worker checks the watches while this holds the clock's row. None did while all were off, which was no outage. */
const LOCK_CLOCK = `
  update watch_clock
  set checked_at = case when exists (select from watches where due_at is not null) then checked_at else now() end
  returning now()`;

const SWITCH_OFF = `
  update watches set counts_from = now(), due_at = null, missed_at = null, retell = false, started_at = null, failure_id = null
  where id = any(:ids::uuid[]) and settings ->> 'enabled' = 'false'`;

/** Writes the watches that differ, each with the state that follows from its change. */
export async function storeWatches(sql: Sql, before: Configuration, after: Configuration): Promise<void> {
  const ids = changedKeys(before.watches, after.watches);
  if (ids.length === 0) return;
  const [{ now }] = (await sql(LOCK_CLOCK)) as [{ now: Date }];
  const rowOf = (watch: Watch): object => ({ ...watch, name: watch.settings.name });
  await storeTable(sql, "watches", "id name settings managed", before.watches, after.watches, rowOf);
  await sql(SWITCH_OFF, { ids });
  await changeStates(sql, { ids }, (state, id, is) => {
    const was = before.watches.get(id)?.settings;
    const isSameWait = was !== undefined && isDeepStrictEqual(awaitedBy(before, was), awaitedBy(after, is));
    return stateAfter(state, was, is, isSameWait, Number(now));
  });
}

/** With a source's id in place of its name, so that a rename changes nothing. */
function awaitedBy({ sources }: Configuration, { events, scope }: WatchSettings): unknown {
  const byId = (pattern: string): string => pattern.replace(/^[^.]*/, (name) => sources.get(name)?.id ?? name);
  return [scope, ...events.map(byId)];
}

/** A watch that is missed stays so through every edit but switching it off: only its next event can say that all is well. */
function stateAfter(
  state: WatchState,
  was: WatchSettings | undefined,
  is: WatchSettings,
  isSameWait: boolean,
  now: number,
): WatchState {
  const keeps = (...members: (keyof WatchSettings)[]): boolean => members.every((one) => was?.[one] === is[one]);
  const retell = state.missed_at !== null && (state.retell || !keeps("level"));
  if (!isSameWait || !keeps("enabled")) {
    const forgotten = !isSameWait && { last_seen_at: null, run_seconds: [] };
    const fresh = { counts_from: now, due_at: dueAfter(is, now), started_at: null, failure_id: null };
    return { ...state, ...forgotten, ...fresh, retell };
  }
  if (keeps("every_seconds", "cron", "time_zone")) return { ...state, retell };
  // The job did not have to keep the times of a new cron before now.
  const from = is.cron ? now : Math.max(state.last_seen_at ?? 0, state.counts_from);
  return { ...state, due_at: dueAfter(is, from), retell };
}
