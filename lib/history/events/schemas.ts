import { z } from "zod";
import { subjectShape } from "@/lib/events/scope";
import { deliverySchema } from "../deliveries/schemas";

export const eventItemSchema = z
  .object({
    event_id: z.string(),
    event: z.string(),
    occurred_at: z.iso.datetime(),
    received_at: z.iso.datetime(),
    correlation_id: z.string().nullable(),
    ...subjectShape,
    deliveries: z.array(deliverySchema).describe("Where it went. Empty when no target wanted it."),
  })
  .meta({ id: "Event" });
export type EventItem = z.output<typeof eventItemSchema>;

const payloadPart = z
  .looseObject({})
  .nullable()
  .describe("Exactly as it is stored, so it can hold integers that a double cannot. Null for viewers.");

export const eventDetailSchema = eventItemSchema
  .extend({
    passed_over: z.array(z.object({ name: z.string(), reason: z.string() })),
    notes: z.array(z.string()),
    source: payloadPart,
    scope: payloadPart,
    data: payloadPart,
  })
  .meta({ id: "EventDetail" });
export type EventDetail = z.output<typeof eventDetailSchema>;
