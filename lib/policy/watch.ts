// Which events a watch counts, when it is due, and when it is missed. Times are epoch milliseconds.
import { Cron } from "croner";
import { memoize } from "@/lib/base/memoize";
import { type Configuration, perConfiguration } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import type { Watch, WatchSettings } from "@/lib/config/watches";
import { areOnlyFor, prefixOf, reaches } from "@/lib/events/patterns";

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

/** Producers can invent any number of types. */
const MOST_TYPES = 10_000;
const watchesByType = perConfiguration(() => new Map<string, Watch[]>());

/** The watches that count this type, or whose job it is news of. */
export function watchesOf(configuration: Configuration, type: string): Watch[] {
  const byType = watchesByType(configuration);
  const known = byType.get(type);
  if (known) return known;
  const watches = [...configuration.watches.values()].filter(
    ({ settings }) =>
      settings.enabled !== false &&
      (countsType(configuration, settings.events, type) || jobOf(configuration, settings)?.name === prefixOf(type)),
  );
  if (byType.size >= MOST_TYPES) byType.clear();
  byType.set(type, watches);
  return watches;
}

function cronOf(pattern: string, timezone?: string): Cron {
  return new Cron(pattern, { timezone, mode: "5-part" });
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

/** In seconds. A cron's period is its shortest, so that one run's grace never reaches the next run. */
export const graceOf = memoize(({ every_seconds = 0, cron, grace_seconds }: Schedule): number => {
  if (grace_seconds !== undefined) return grace_seconds;
  const runs = cron ? cronOf(cron, "UTC").nextRuns(25, new Date(0)).map(Number) : [];
  const period = cron ? Math.min(...gapsIn(runs)) : every_seconds;
  return Math.min(Math.ceil(period / 10), HOUR);
});

/** Time in which Tierhook took no events is not the producer's fault, so the grace begins anew at `resumed`. */
export function isOverdue(schedule: Schedule, due: number, resumed: number, now: number): boolean {
  return now >= Math.max(due, resumed) + graceOf(schedule) * 1000;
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
