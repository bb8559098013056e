import { z } from "zod";

export const eventVersionSchema = z
  .object({
    version: z.int().describe("The value of a target's `schema_version`."),
    description: z.string(),
    default: z.boolean(),
    sunset: z.iso.date().nullable().describe("The day after which it may go; null while none is set."),
  })
  .meta({ id: "EventVersion" });

/** Newest first. A sunset is at least twelve months after the next version's release. */
export const EVENT_VERSIONS: z.output<typeof eventVersionSchema>[] = [
  {
    version: 2,
    description: "The Standard Webhooks shape: the same bytes on every attempt.",
    default: false,
    sunset: null,
  },
  {
    version: 1,
    description: "The sync daemon's envelope, with the attempt under `delivery`.",
    default: true,
    sunset: null,
  },
];
