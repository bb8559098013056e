import { z } from "zod";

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

/** Text that a producer may leave out, or send as null or empty. The short ones are indexed. */
function optionalText(maxLength: number): z.ZodOptional<z.ZodNullable<z.ZodString>> {
  return z.string("Must be a string.").max(maxLength, `Must be at most ${maxLength} characters.`).nullish();
}

const scopeSchema = z.looseObject(
  {
    pair_id: optionalText(512).describe("The pair's uid."),
    pair_label: optionalText(8192),
    account: z.looseObject({ provider: optionalText(128), email: optionalText(320) }, "Must be an object.").nullish(),
    local_path: optionalText(8192),
    remote_folder_id: optionalText(8192),
  },
  "Must be an object.",
);
export type IncomingScope = z.output<typeof scopeSchema>;

/**
 * Spaces, `*`, and control, invisible and private characters. Spelt out, because `tierhook.emit` has to refuse the very
 * same ones, and Unicode's classes differ between releases of Node and of PostgreSQL.
 */
const NOT_IN_A_TYPE =
  String.raw`\u0000-\u0020\u002a\u007f-\u00a0\u00ad\u0600-\u0605\u061c\u06dd\u070f\u0890-\u0891\u08e2\u1680\u180e` +
  String.raw`\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ud800-\uf8ff\ufdd0-\ufdef\ufeff\ufff0-\ufffb\ufffe-\uffff` +
  String.raw`\u{110bd}\u{110cd}\u{13430}-\u{1343f}\u{1bca0}-\u{1bca3}\u{1d173}-\u{1d17a}\u{e0000}-\u{e007f}\u{e01f0}-\u{10ffff}`;

const freeObject = z.object({}, "Must be an object.").meta({ additionalProperties: true }).nullish();

/** Members it does not name are ignored: a producer may drop an event for good when it is refused. */
export const checkedSchema = z.object({
  event: z
    .string('Is required: the type, such as "sync.completed".')
    .regex(
      new RegExp(`^[^${NOT_IN_A_TYPE}]{1,128}$`, "u"),
      "Must be 1 to 128 characters, without spaces, invisible characters or *.",
    ),
  event_id: z
    .string("Must be a string.")
    .regex(/^[\w.:-]{0,128}$/, "Must be at most 128 of A-Z a-z 0-9 _ . : -")
    .nullish()
    .describe("A second event with the same id and type is a duplicate. A UUID if absent."),
  occurred_at: optionalText(128)
    .transform((text, { issues }) => {
      const time = text ? toUtcMilliseconds(text) : undefined;
      const message = "Must be an RFC 3339 time with an offset, such as 2026-08-20T12:34:56Z.";
      if (time === null) issues.push({ code: "custom", input: text, message });
      return time;
    })
    .describe("RFC 3339, ISO 8601 or RFC 5322, with an offset. The time of arrival if absent."),
  correlation_id: optionalText(1024).describe("The request's `X-Request-Id` if absent."),
  source: freeObject.describe("Who sends it, such as `app`, `version` and `instance_id`."),
  scope: scopeSchema.nullish().describe("The pair and account that it is about."),
  data: freeObject.describe("Passed on as the text that it is, so no value or order of keys changes."),
});

/** These four are never refused, so they are only described here. `readWording` reads them. */
export const eventSchema = checkedSchema
  .extend({
    title: z.string().nullish().describe("For a person to read. Cut at 250 characters."),
    message: z.string().nullish().describe("For a person to read. Cut at 4,000 characters."),
    level: z
      .string()
      .nullish()
      .describe("`urgent`, `problem`, `good`, `info`, `quiet`, or a usual word such as `error`."),
    link: z.string().nullish().describe("An http or https address for the message to open. Any other is ignored."),
  })
  .meta({ id: "IncomingEvent" });

export const receiptSchema = z
  .object({
    accepted: z.int().describe("New events; duplicates are left out."),
    duplicates: z.int(),
    deliveries: z.int(),
    event_ids: z
      .array(z.string())
      .describe("Of every event in the request, in order. A derived one where another type had the given one."),
  })
  .meta({ id: "Receipt" });
export type Receipt = z.output<typeof receiptSchema>;
