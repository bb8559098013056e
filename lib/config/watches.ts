import { z } from "zod";
import { line, timeZoneSchema } from "@/lib/base/text";
import { scopeSchema } from "@/lib/events/schemas";
import type { Stored } from "./credentials";

const seconds = z.int().max(366 * 86_400);

const pattern = line(128)
  .regex(/^[^\s,]+$/, "Write a type or a pattern, such as sync.completed or backup.*.")
  .refine((text) => !text.startsWith("tierhook."), "A watch cannot wait for Tierhook's own events.");

export const newWatchSchema = z.strictObject({
  name: line(100).trim().min(1),
  events: z.array(pattern).min(1).max(50).describe("Types or patterns. Any one event that matches is enough."),
  scope: scopeSchema.nullish().describe("Count only the events of this account or pair."),
  every_seconds: seconds.min(1).nullish().describe("The longest that it may take from one event to the next."),
  cron: line(200).trim().min(1).nullish().describe("In place of `every_seconds`: when the job runs, in five fields."),
  time_zone: timeZoneSchema.nullish().describe("Of `cron`, as an IANA name. The server's, unless given."),
  grace_seconds: seconds
    .min(0)
    .nullish()
    .describe("How late an event may be. A tenth of the period and at most an hour, unless given."),
  level: z.enum(["problem", "urgent"]).nullish().describe("How much it matters when it is missed."),
  enabled: z.boolean().optional(),
});
export type WatchPatch = Partial<z.output<typeof newWatchSchema>>;
export type WatchSettings = Stored<z.output<typeof newWatchSchema>>;

export interface Watch {
  id: string;
  settings: WatchSettings;
  /** The configuration file owns it. */
  managed: boolean;
}
