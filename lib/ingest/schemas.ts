import { z } from "zod";
import { toUtcMilliseconds } from "./timestamp";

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

const freeObject = z.object({}, "Must be an object.").meta({ additionalProperties: true }).nullish();

/** Members it does not name are ignored: a producer may drop an event for good when it is refused. */
export const eventSchema = z
  .object({
    event: z
      .string('Is required: the type, such as "sync.completed".')
      .regex(/^[^\s*\p{C}]{1,128}$/u, "Must be 1 to 128 characters, without spaces or *."),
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
