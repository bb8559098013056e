// Which events a watch counts, when it is due, and when it is missed. Times are epoch milliseconds.
import { Cron } from "croner";
import { remembered } from "@/lib/base/memoize";
import { type Configuration, perConfiguration } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import type { Watch, WatchSettings } from "@/lib/config/watches";
import { areOnlyFor, prefixOf, reaches } from "@/lib/events/patterns";
import type { Scope } from "@/lib/events/scope";

type Schedule = Pick<WatchSettings, "every_seconds" | "cron" | "time_zone" | "grace_seconds">;

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];

/** A job whose clock is a little ahead reports before its time. That still counts for the run it belongs to. */
const EARLY_MS = 5000;

/**
 * Whether an event of this type is a sign of life. A job that only ever starts, or fails, is not doing its work, so a
 * ping source's other types count only where they are named in full.
 */
export function countsType({ sources }: Configuration, events: string[], type: string): boolean {
  if (events.includes(type)) return true;
  const source = sources.get(prefixOf(type));
  if (type.startsWith("tierhook.") || (source?.kind === "ping" && !type.endsWith(".ok"))) return false;
  return events.some((wanted) => reaches(wanted, type, source !== undefined));
}

/** The ping source whose successes are what the watch waits for. The two together are a job. */
export function jobOf(configuration: Configuration, { events }: WatchSettings): Source | undefined {
  const source = configuration.sources.get(prefixOf(events[0] ?? ""));
  if (source?.kind !== "ping" || !areOnlyFor(source.name, events)) return undefined;
  return countsType(configuration, events, `${source.name}.ok`) ? source : undefined;
}

/** The scope and the level of a watch's events. A job's watch takes from its source what it does not set. */
export function missOf(
  configuration: Configuration,
  settings: WatchSettings,
): { scope: Scope; level: "problem" | "urgent" } {
  const job = jobOf(configuration, settings);
  return {
    scope: settings.scope ?? job?.scope ?? "global",
    level: settings.level ?? (job?.level === "urgent" ? "urgent" : "problem"),
  };
}

const watchesByType = perConfiguration((configuration) =>
  remembered((type) =>
    [...configuration.watches.values()].filter(
      ({ settings }) =>
        settings.enabled !== false &&
        (countsType(configuration, settings.events, type) || jobOf(configuration, settings)?.name === prefixOf(type)),
    ),
  ),
);

/** The watches that count this type, or whose job it is news of. Ingest asks this for every event. */
export function watchesOf(configuration: Configuration, type: string): Watch[] {
  return watchesByType(configuration)(type);
}

function cronOf(pattern: string, timezone?: string): Cron {
  // Cron takes either of the two day fields, but wants both if one of them begins with `*`, as a step does.
  const [, , dayOfMonth, , dayOfWeek] = pattern.split(/\s+/);
  const domAndDow = [dayOfMonth, dayOfWeek].some((field) => field?.startsWith("*"));
  return new Cron(pattern, { ...(timezone === "UTC" ? { utcOffset: 0 } : { timezone }), domAndDow, mode: "5-part" });
}

/** Why a text cannot be a watch's `cron`. */
export function cronProblem(pattern: string): string | undefined {
  const advice = "Write five fields, such as 30 2 * * * for 02:30 every day.";
  // Croner would take a text with a colon for a single date.
  if (pattern.includes(":")) return advice;
  try {
    return cronOf(pattern, "UTC").nextRun(new Date(0)) ? undefined : "No date matches this.";
  } catch (error) {
    const cause = (error as Error).message.replace(/^CronPattern: /, "").replace(/\.?$/, ".");
    return /parts/.test(cause) ? advice : `${cause} ${advice}`;
  }
}

/**
 * When the next event is due, counting from `from`. As in cron itself, a time that daylight saving skips is due when
 * the clocks change, and one that it repeats is due once.
 */
export function dueAfter({ every_seconds = 0, cron, time_zone }: Schedule, from: number): number {
  if (!cron) return from + every_seconds * 1000;
  return Number(cronOf(cron, time_zone).nextRun(new Date(from)));
}

/** When the event after the one at `seen` is due. */
export function dueAfterEvent(schedule: Schedule, seen: number): number {
  return dueAfter(schedule, schedule.cron ? seen + EARLY_MS : seen);
}

/** In seconds. */
export function graceOf({ every_seconds = 0, cron, grace_seconds }: Schedule): number {
  return grace_seconds ?? Math.min(Math.ceil((cron ? periodOf(cron) : every_seconds) / 10), HOUR);
}

/**
 * The shortest time between two runs, so that one run's grace never reaches the next run. Working it out takes half a
 * millisecond, and every list of watches asks for them all.
 */
const periodOf = remembered((cron) => Math.min(...gapsIn(cronOf(cron, "UTC").nextRuns(25, new Date(0)).map(Number))));

/** The columns of `watches` that say how one stands. */
export interface WatchState {
  counts_from: number;
  last_seen_at: number | null;
  due_at: number;
  missed_at: number | null;
  /** It is missed, and that has to be told once more, for its problem to be open. */
  retell: boolean;
  /** Of a job: when the run began that has not ended. */
  started_at: number | null;
  /** Of a job: the event of its last run, if that failed. */
  failure_id: string | null;
  /** Of a job: how long its last runs took from `/start` to their end, newest first. */
  run_seconds: number[];
}

/** An event that a watch waits for. */
export interface WatchSign {
  at: number;
  event_id: string;
  /** It is a sign of life. */
  counts: boolean;
  /** For a job, the last word of its type. */
  step?: string;
}

const MOST_RUNS = 10;

export function afterSign(schedule: Schedule, was: WatchState, { at, event_id, counts, step }: WatchSign): WatchState {
  if (at < was.counts_from) return was;
  // A watch that is no longer a job's has no run.
  const state = step ? { ...was } : { ...was, started_at: null, failure_id: null };
  if (step === "started") state.started_at = at;
  if (step === "ok" || step === "failed") {
    const run = was.started_at === null ? [] : [Math.max(at - was.started_at, 0) / 1000];
    state.run_seconds = [...run, ...was.run_seconds].slice(0, MOST_RUNS);
    state.started_at = null;
    state.failure_id = step === "failed" ? event_id : null;
  }
  if (counts && at > (was.last_seen_at ?? 0)) {
    state.last_seen_at = at;
    // Until a cron's time has come, no event changes when it is due, and asking costs.
    if (!schedule.cron || at + EARLY_MS >= was.due_at) state.due_at = dueAfterEvent(schedule, at);
  }
  return state;
}

/** A time in which Tierhook may have turned events away. */
export type Outage = [began: number, ended: number];

/** The grace runs from when the event was due, or from the start of a run if that is earlier. */
export function graceBegins({ due_at, started_at }: Pick<WatchState, "due_at" | "started_at">): number {
  return Math.min(due_at, started_at ?? due_at);
}

/** An outage is not the sender's fault, so the grace stands still during it. `outages` must not overlap. */
export function isOverdue(schedule: Schedule, begins: number, outages: Outage[], now: number): boolean {
  const excused = outages.reduce((sum, [began, ended]) => sum + Math.max(ended - Math.max(began, begins), 0), 0);
  return now - begins - excused >= graceOf(schedule) * 1000;
}

/** A step of the clock, by `ms`, when it read `from`. Times before `since` were taken on a clock that was right. */
export interface ClockStep {
  from: number;
  ms: number;
  since: number;
}

/** Moves a watch's times with the clock, so that its wait is as long as before. */
export function afterStep(schedule: Schedule, state: WatchState, { from, ms, since }: ClockStep): WatchState {
  const moved = <Time extends number | null>(time: Time): Time =>
    (time !== null && time >= since ? time + ms : time) as Time;
  const counted = Math.max(state.counts_from, state.last_seen_at ?? 0);
  // A cron names a time of day, not a wait.
  const isTimeOfDay = schedule.cron && state.due_at > from;
  return {
    ...state,
    counts_from: moved(state.counts_from),
    last_seen_at: moved(state.last_seen_at),
    missed_at: moved(state.missed_at),
    started_at: moved(state.started_at),
    due_at: isTimeOfDay ? dueAfter(schedule, from + ms) : state.due_at + moved(counted) - counted,
  };
}

const PERIODS = [
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 3, 7, 14, 31].map((count) => count * DAY),
];
/** Events closer together than this belong to one run. */
const BURST_SECONDS = 30;

/** A round period that events at these times, oldest first, would never have missed. A day, if they are too few to tell. */
export function proposePeriod(times: number[]): { every_seconds: number; longest_gap_seconds: number | null } {
  const gaps = gapsIn(times)
    .filter((gap) => gap >= BURST_SECONDS)
    .sort((one, other) => one - other);
  const longest = gaps.at(-1) ?? 0;
  if (gaps.length < 2 && longest < DAY) return { every_seconds: DAY, longest_gap_seconds: null };
  // A job on a timer needs only its grace. What comes at random will one day take longer than it has so far.
  const isRegular = longest <= 1.5 * (gaps[Math.floor((gaps.length - 1) / 2)] ?? 0);
  const needed = isRegular ? longest : 2 * longest;
  const period = PERIODS.find((every_seconds) => every_seconds + graceOf({ every_seconds }) / 2 >= needed);
  return { every_seconds: period ?? Math.ceil(needed / DAY) * DAY, longest_gap_seconds: Math.round(longest) };
}

/** In seconds. */
function gapsIn(times: number[]): number[] {
  return times.slice(1).map((time, index) => (time - (times[index] as number)) / 1000);
}
