import { type EffectiveTarget, WEEKDAYS } from "@/lib/config/fields";

type Night = Pick<EffectiveTarget, "quiet_hours" | "time_zone">;

const MINUTE_MS = 60_000;
const clocks = new Map<string | undefined, Intl.DateTimeFormat>();

function wallClock(timeZone: string | undefined, at: number): { day: number; minute: number } {
  const parts = { weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  const clock = clocks.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { ...parts, timeZone });
  clocks.set(timeZone, clock);
  const text = clock.format(at).toLowerCase();
  return { day: WEEKDAYS.findIndex((day) => text.startsWith(day)), minute: minuteOf(text.slice(-5)) };
}

const minuteOf = (time: string): number => Number(time.slice(0, 2)) * 60 + Number(time.slice(3));

/** By the clock on the wall, how many minutes of quiet hours are left. */
function minutesLeft({ quiet_hours, time_zone }: Night, at: number): number {
  if (!quiet_hours) return 0;
  const { day, minute } = wallClock(time_zone, at);
  const from = minuteOf(quiet_hours.from);
  const length = (minuteOf(quiet_hours.to) - from + 1440) % 1440 || 1440;
  const startedOn = WEEKDAYS[(day + (minute < from ? 6 : 0)) % 7];
  if (quiet_hours.days?.every((listed) => listed !== startedOn)) return 0;
  return Math.max(0, length - ((minute - from + 1440) % 1440));
}

export function isQuiet(night: Night, now: number): boolean {
  return minutesLeft(night, now) > 0;
}

/** When the quiet hours that `now` is in end. */
export function quietEnd(night: Night, now: number): number {
  let minute = Math.floor(now / MINUTE_MS);
  // Clocks are changed on a quarter of an hour, so it looks at the clock again on each.
  for (let left = minutesLeft(night, now); left > 0; left = minutesLeft(night, minute * MINUTE_MS)) {
    minute += Math.min(left, 15 - (minute % 15));
  }
  return minute * MINUTE_MS;
}
