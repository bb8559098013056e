import { z } from "zod";
import { subjectShape } from "@/lib/events/scope";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { deliverySchema, scopeLabelSchema } from "../deliveries/schemas";
import { headlineSchema } from "./headlines";

export const eventItemSchema = z
  .object({
    event_id: z.string(),
    event: z.string(),
    headline: headlineSchema.nullable(),
    occurred_at: z.iso.datetime(),
    received_at: z.iso.datetime(),
    correlation_id: z.string().nullable(),
    ...subjectShape,
    deliveries: z
      .array(deliverySchema)
      .describe("Where it went. Empty when no target wanted it. A reminder is a further delivery to the same target."),
  })
  .meta({ id: "Event" });
export type EventItem = z.output<typeof eventItemSchema>;

const payloadPart = z
  .looseObject({})
  .nullable()
  .describe("Exactly as it is stored, so it can hold integers that a double cannot. Null for viewers.");

const wordingPart = z.string().nullable().describe("As the producer gave it. Null for viewers.");

export const eventDetailSchema = eventItemSchema
  .extend({
    passed_over: z.array(z.object({ name: z.string(), reason: z.string() })),
    missed_by: z
      .array(z.object({ id: z.string(), name: z.string(), scope_label: scopeLabelSchema }))
      .describe("The targets that want it now and have no delivery of it. Empty for viewers."),
    problems: z
      .array(z.object({ id: z.string(), state: z.enum(["open", "closed"]) }))
      .describe("The problems that it reported or ended, as they stand now."),
    notes: z.array(z.string()),
    level: z.enum(EVENT_LEVELS).describe("The one that counts: as given, or the catalogue's if that is higher."),
    title: wordingPart,
    message: wordingPart,
    link: wordingPart,
    source: payloadPart,
    scope: payloadPart,
    data: payloadPart,
  })
  .meta({ id: "EventDetail" });
export type EventDetail = z.output<typeof eventDetailSchema>;
