const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d):([0-5]\d|60)(?:\.(\d+))?([Zz]|[+-]\d\d:\d\d)$/;

/** An RFC 3339 time as UTC with milliseconds, or null if it is none. */
export function toUtcMilliseconds(text: string): string | null {
  const match = RFC_3339.exec(text);
  if (!match) return null;
  const [, date = "", minute = "", second, fraction = "", offset = ""] = match;
  // JavaScript has no leap second, so that becomes the millisecond before it.
  const seconds = second === "60" ? "59.999" : `${second}.${fraction.padEnd(3, "0").slice(0, 3)}`;
  const time = new Date(`${date}T${minute}:${seconds}${offset.toUpperCase()}`);
  const year = time.getUTCFullYear();
  // Date turns 30 February into a day in March, and 24:00 into the next day.
  const exists = new Date(`${date}T${minute}Z`).getUTCDate() === Number(date.slice(-2));
  return exists && year >= 1 && year <= 9999 ? time.toISOString() : null;
}
