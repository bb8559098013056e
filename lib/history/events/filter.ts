import { z } from "zod";
import { filterText, numberCursor, pageQuery } from "@/lib/base/paging";
import { EVENT_LEVELS } from "@/lib/events/wording";

const minute = z.iso.datetime({ offset: true, precision: -1 });

export const instant = z.union([z.iso.datetime({ offset: true }), minute, z.iso.date()], {
  error: "Expected a time such as 2026-08-20T12:00:00Z, or a date.",
});

/** The first millisecond after a time. A day or a minute lasts to its end; anything more exact is that millisecond. */
export function endOf(time: string): number {
  if (!time.includes("T")) return Date.parse(time) + 86_400_000;
  return Date.parse(time) + (minute.safeParse(time).success ? 60_000 : 1);
}

export function oneOrSeveral(names: readonly string[]): z.ZodString {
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
