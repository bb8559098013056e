import { z } from "zod";
import { CATEGORIES, HOLD_REASONS, STATES } from "@/lib/events/delivery";
import { explanationSchema, subjectShape } from "@/lib/events/schemas";
import { headlineSchema } from "../events/headlines";
import { deliveryFilterSchema } from "../filter";

const time = z.iso.datetime();
const category = z.enum(CATEGORIES);

export const scopeLabelSchema = z
  .string()
  .nullable()
  .describe("The account or pair that gives the target its URL. Null for a global one.");

export const deliverySchema = z
  .object({
    id: z.string(),
    event_id: z.string(),
    event: z.string(),
    target_id: z.string(),
    target_key: z.string(),
    target_name: z.string(),
    target_scope_label: scopeLabelSchema,
    ...subjectShape,
    state: z.enum(STATES),
    priority: z.boolean(),
    reminder: z
      .boolean()
      .describe("It waits to tell an open problem again. Once it is sent, its attempt's note says so."),
    attempts: z.int(),
    replays: z.int(),
    last_status: z.int().nullable(),
    category: category.nullable(),
    error_code: z.string().nullable().describe("Without a category: why no message needed this discarded delivery."),
    explanation: explanationSchema.nullable(),
    next_attempt_at: time.nullable().describe("The earliest next attempt. Null once finished, and while paused."),
    created_at: time,
    finished_at: time.nullable().describe("When it was delivered, became a dead letter or was discarded."),
  })
  .meta({ id: "Delivery" });
export type DeliveryRecord = z.output<typeof deliverySchema>;

export const deliveryItemSchema = deliverySchema
  .extend({ headline: headlineSchema.nullable() })
  .meta({ id: "DeliveryItem" });
export type DeliveryItem = z.output<typeof deliveryItemSchema>;

export const attemptSchema = z
  .object({
    attempt: z.int(),
    at: time,
    latency_ms: z.number(),
    status: z.int().nullable(),
    category: category.nullable().describe("Null for a success."),
    error_code: z.string().nullable(),
    explanation: explanationSchema.nullable(),
    free: z.boolean().describe("It did not count toward `max_attempts`, as the breaker's probe does not."),
    repeated: z.int().describe("How many attempts in a row ended this way; this is the last of them."),
    note: z.string().nullable().describe("What shaping did to the body, or whom a mail did not reach."),
    summary: z
      .object({ id: z.string(), count: z.int() })
      .nullable()
      .describe("The summary that it went in, and how many deliveries that stood for."),
  })
  .meta({ id: "Attempt" });
export type AttemptRecord = z.output<typeof attemptSchema>;

const requestSchema = z
  .object({
    method: z.string().nullable().describe("Null where it is not HTTP."),
    origin: z.string(),
    url: z.string().nullable().describe("For admins."),
    headers: z
      .record(z.string(), z.string().nullable())
      .describe("Values are for admins, but for those that Tierhook sets. Secrets are placeholders."),
    body: z.string().nullable().describe("For operators and admins; what a template makes, for admins."),
    note: z.string().nullable(),
  })
  .meta({ id: "DeliveryRequest", description: "The request as the target's present settings would make it." });
export type DeliveryRequest = z.output<typeof requestSchema>;

export const deliveryDetailSchema = deliverySchema
  .extend({
    schema_version: z.int(),
    history: z.array(attemptSchema).describe("Oldest first."),
    held: z.enum(HOLD_REASONS).nullable().describe("Why it waits although its receiver works."),
    request: requestSchema.nullable(),
    no_request: z.string().nullable().describe("Why `request` is null."),
  })
  .meta({ id: "DeliveryDetail" });
export type DeliveryDetail = z.output<typeof deliveryDetailSchema>;

export const deadLetterGroupSchema = z
  .object({
    target_id: z.string(),
    target_key: z.string(),
    target_name: z.string(),
    target_scope_label: scopeLabelSchema,
    target_removed: z.boolean(),
    category,
    count: z.int(),
    first_at: time,
    last_at: time,
    last_status: z.int().nullable(),
    explanation: explanationSchema,
    filter: deliveryFilterSchema.describe("Lists, replays or discards this group."),
  })
  .meta({ id: "DeadLetterGroup" });
export type DeadLetterGroup = z.output<typeof deadLetterGroupSchema>;
