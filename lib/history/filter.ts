import { z } from "zod";
import { filterText, numberCursor, pageQuery } from "@/lib/base/paging";
import { CATEGORIES, STATES } from "@/lib/events/delivery";
import { EVENT_LEVELS } from "@/lib/events/wording";

const minute = z.iso.datetime({ offset: true, precision: -1 });

const instant = z.union([z.iso.datetime({ offset: true }), minute, z.iso.date()], {
  error: "Expected a time such as 2026-08-20T12:00:00Z, or a date.",
});

/** In milliseconds, from the first to the one after the last. An `until` that is a day or a minute lasts to its end. */
export function spanOf(since?: string, until?: string): [from: number | null, to: number | null] {
  const from = since ? Date.parse(since) : null;
  if (!until) return [from, null];
  if (!until.includes("T")) return [from, Date.parse(until) + 86_400_000];
  return [from, Date.parse(until) + (minute.safeParse(until).success ? 60_000 : 1)];
}

function oneOrSeveral(names: readonly string[]): z.ZodString {
  const one = `(${names.join("|")})`;
  const message = `Expected one of ${names.join(", ")}, or several with commas.`;
  return z.string().regex(new RegExp(`^${one}(,${one}){0,${names.length - 1}}$`), message);
}

/** The filters that events and deliveries share. */
export const eventFilterSchema = z
  .strictObject({
    event: filterText.describe("An event type, or `prefix.*`."),
    event_id: filterText,
    level: oneOrSeveral(EVENT_LEVELS).describe("The level that counts, or several with commas: `problem,urgent`."),
    pair: filterText.describe("A pair's uid."),
    account: filterText.describe("An email, `<provider>:<email>`, or the account's scope."),
    since: instant.describe("Taken in at or after this time."),
    until: instant.describe("Taken in at or before this time. A day (in UTC) or a minute counts whole."),
    q: filterText.describe(
      "Search: an event id or its beginning; part of an event type, a pair's label, path or uid, an email or (for deliveries) a target's name. For operators and admins, also text in an event's title, message or `data`, and its `headline`.",
    ),
  })
  .partial();
export type EventFilter = z.output<typeof eventFilterSchema>;

export const eventQuerySchema = eventFilterSchema.extend({
  ...pageQuery.shape,
  cursor: numberCursor,
  unwanted: z.stringbool().optional().describe("`true`: only events that no target wanted; `false`: only the others."),
});
export type EventQuery = z.output<typeof eventQuerySchema>;

export const deliveryFilterSchema = eventFilterSchema
  .extend({
    target: z
      .string()
      .regex(/^\d{1,9}$/, "Expected a target's id, as GET /api/targets gives it.")
      .describe("A target's id."),
    state: oneOrSeveral(STATES).describe("One state, or several with commas: `pending,retrying` is the backlog."),
    category: z.enum(CATEGORIES).describe("Why it last failed. No delivered one matches."),
    cause: filterText.describe("The status, such as `401`, or the error code of its last failure."),
    finished_since: instant.describe("Became delivered, dead or discarded at or after this time."),
    finished_until: instant.describe("Likewise, at or before this time."),
  })
  .partial()
  .meta({ id: "DeliveryFilter" });
export type DeliveryFilter = z.output<typeof deliveryFilterSchema>;

export const deliveryQuerySchema = deliveryFilterSchema.extend(pageQuery.shape);
export type DeliveryQuery = z.output<typeof deliveryQuerySchema>;
