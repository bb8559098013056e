import { z } from "zod";
import { deliverySchema, subjectShape } from "@/lib/deliveries/schemas";

export const eventSchema = z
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
export type EventItem = z.output<typeof eventSchema>;

const payloadText = z.string().nullable().describe("JSON as text, so that no parser damages it. Null for viewers.");

export const eventDetailSchema = eventSchema
  .extend({
    passed_over: z.array(z.object({ name: z.string(), reason: z.string() })),
    notes: z.array(z.string()),
    source: payloadText,
    scope: payloadText,
    data: payloadText,
  })
  .meta({ id: "EventDetail" });
export type EventDetail = z.output<typeof eventDetailSchema>;
