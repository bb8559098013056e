/** Already in the form that is sent on, and on a day that every month has. Nearly every time is. */
const PLAIN = /^2\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

const CLOCK = String.raw`(?<hour>\d\d):?(?<minute>\d\d)(?::?(?<second>[0-5]\d|60)(?:[.,](?<fraction>\d+))?)?`;
/** Go prints the zone's name after the offset, and Java puts it in brackets. Alone, a name such as CST is ambiguous. */
const ZONE = String.raw` ?(?:Z|UTC|GMT|(?<hours>[+-]\d\d)(?::?(?<minutes>\d\d))?)(?: [a-z]{2,5}|\[[\w/+-]+\])?`;
const ISO_8601 = new RegExp(String.raw`^(?<year>\d{4})-?(?<month>\d\d)-?(?<day>\d\d)[T ]${CLOCK}${ZONE}$`, "i");
/** As in mail and HTTP, and from `date -R`. */
const RFC_5322 = new RegExp(
  String.raw`^(?:[a-z]{3}, )?(?<day>\d\d?) (?<month>[a-z]{3}) (?<year>\d{4}) ${CLOCK}${ZONE}$`,
  "i",
);
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** A time that says its offset, as UTC with milliseconds, or null if it is none. */
export function toUtcMilliseconds(text: string): string | null {
  if (PLAIN.test(text)) return text;
  const parts = (ISO_8601.exec(text) ?? RFC_5322.exec(text))?.groups;
  if (!parts) return null;
  const { year, month = "", day = "", hour, minute, second = "00", fraction = "" } = parts;
  const monthNumber = Number(month) || MONTHS.indexOf(month.toLowerCase()) + 1;
  const toTheMinute = `${year}-${String(monthNumber).padStart(2, "0")}-${day.padStart(2, "0")}T${hour}:${minute}`;
  // JavaScript has no leap second, so that becomes the millisecond before it.
  const seconds = second === "60" ? "59.999" : `${second}.${fraction.padEnd(3, "0").slice(0, 3)}`;
  const time = new Date(`${toTheMinute}:${seconds}${parts.hours ?? "+00"}:${parts.minutes ?? "00"}`);
  const utcYear = time.getUTCFullYear();
  // Date turns 30 February into a day in March, and 24:00 into the next day.
  const exists = new Date(`${toTheMinute}Z`).getUTCDate() === Number(day);
  return exists && utcYear >= 1 && utcYear <= 9999 ? time.toISOString() : null;
}
