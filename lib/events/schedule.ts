// A watch's schedule in words. The pages import this module, so it uses nothing of Node's.
import { plural } from "@/lib/base/counts";

export const UNITS = { day: 86_400, hour: 3600, minute: 60, second: 1 };
export type Unit = keyof typeof UNITS;

/** A length of time in the largest unit that divides it. */
export function inUnits(seconds: number): [count: number, unit: Unit] {
  const unit = (Object.keys(UNITS) as Unit[]).find((name) => seconds > 0 && seconds % UNITS[name] === 0) ?? "second";
  return [seconds / UNITS[unit], unit];
}

/** "every hour", "every 90 minutes", "on the schedule 30 2 * * * (Europe/Berlin)". */
export function scheduleInWords(schedule: {
  every_seconds?: number | null;
  cron?: string | null;
  time_zone?: string | null;
}): string {
  const { every_seconds, cron, time_zone } = schedule;
  if (cron) return `on the schedule ${cron}${time_zone ? ` (${time_zone})` : ""}`;
  return `every ${plural(...inUnits(every_seconds ?? 0)).replace(/^1 /, "")}`;
}
