import { z } from "zod";
import { deliveryFilterSchema } from "@/lib/deliveries/filter";

export const jobSchema = z
  .object({
    id: z.string(),
    kind: z.enum(["replay", "discard"]),
    state: z.enum(["running", "done", "cancelled"]),
    matched: z.int(),
    done: z.int().describe("How many of `matched` it has dealt with."),
    skipped: z.int().describe("Of `done`, those left alone because they had changed meanwhile."),
    created_by: z.string(),
    created_at: z.iso.datetime(),
    finished_at: z.iso.datetime().nullable(),
  })
  .meta({ id: "Job" });
export type Job = z.output<typeof jobSchema>;

export const bulkRequestSchema = z
  .strictObject({
    filter: deliveryFilterSchema.optional().describe("`state` is `dead_letter` unless given."),
    ids: z
      .array(z.string().regex(/^\d{1,15}-\d{1,9}$/, "Expected a delivery's id."))
      .min(1)
      .optional(),
    dry_run: z.boolean().optional().describe("Only count."),
    resend: z.boolean().optional().describe("Lets a replay take delivered ones too."),
  })
  .refine(({ filter, ids }) => !filter !== !ids, "Give either filter or ids.");
export type BulkRequest = z.output<typeof bulkRequestSchema>;

export const bulkResultSchema = z
  .object({ matched: z.int(), job_id: z.string().nullable().describe("Null on a dry run.") })
  .meta({ id: "BulkResult" });
export type BulkResult = z.output<typeof bulkResultSchema>;
