import { z } from "zod";
import { filterText, pageQuery } from "@/lib/base/paging";
import { CATEGORIES, STATES } from "@/lib/events/delivery";
import { eventFilterSchema, instant, oneOrSeveral } from "../events/filter";

export const deliveryFilterSchema = eventFilterSchema
  .extend({
    target: z
      .string()
      .regex(/^\d{1,9}$/, "Expected a target's id, as GET /api/targets gives it.")
      .optional()
      .describe("A target's id."),
    state: oneOrSeveral(STATES)
      .optional()
      .describe("One state, or several with commas: `pending,retrying` is the backlog."),
    category: z.enum(CATEGORIES).optional().describe("Why it last failed. No delivered one matches."),
    cause: filterText.optional().describe("The status, such as `401`, or the error code of its last failure."),
    finished_since: instant.optional().describe("Became delivered, dead or discarded at or after this time."),
    finished_until: instant.optional().describe("Likewise, at or before this time."),
  })
  .meta({ id: "DeliveryFilter" });
export type DeliveryFilter = z.output<typeof deliveryFilterSchema>;

export const deliveryQuerySchema = deliveryFilterSchema.extend(pageQuery.shape);
export type DeliveryQuery = z.output<typeof deliveryQuerySchema>;
