const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d):([0-5]\d|60)(?:\.(\d+))?([Zz]|[+-]\d\d:\d\d)$/;
/** Already in the form that is sent on, and on a day that every month has. Nearly every time is. */
const PLAIN = /^2\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

/** An RFC 3339 time as UTC with milliseconds, or null if it is none. */
export function toUtcMilliseconds(text: string): string | null {
  if (PLAIN.test(text)) return text;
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
