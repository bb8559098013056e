import { z } from "zod";
import { explanationSchema } from "@/lib/events/schemas";
import { deliveryFilterSchema, eventFilterSchema } from "@/lib/history/filter";

const leftOutSchema = z
  .array(explanationSchema.extend({ count: z.int() }))
  .describe("Matches that could not be sent, by reason. They stay as they are, and are not among `matched`.");
export type LeftOut = z.output<typeof leftOutSchema>[number];

export const jobSchema = z
  .object({
    id: z.string(),
    kind: z.enum(["replay", "discard", "backfill"]),
    state: z.enum(["running", "done", "cancelled"]),
    matched: z.int(),
    done: z.int().describe("How many of `matched` it has dealt with."),
    skipped: z.int().describe("Of `done`, those left alone because they had changed, or could no longer be sent."),
    left_out: leftOutSchema,
    created_by: z.string(),
    created_at: z.iso.datetime(),
    finished_at: z.iso.datetime().nullable(),
  })
  .meta({ id: "Job" });
export type Job = z.output<typeof jobSchema>;

const deliveryIds = z.array(z.string().regex(/^\d{1,15}-\d{1,9}$/, "Expected a delivery's id."));

const counting = {
  dry_run: z.boolean().optional().describe("Only count the matches."),
  keep: z
    .boolean()
    .optional()
    .describe("With `dry_run`: work out what the job would take, and keep that set for an hour as `count_id`."),
  count_id: z.string().min(1).optional().describe("Take exactly the set that was kept. It goes alone."),
};

export const bulkRequestSchema = z
  .strictObject({
    filter: deliveryFilterSchema
      .optional()
      .describe("`state` is `dead_letter` unless given. A discard of `pending,retrying` cancels what waits."),
    except: deliveryIds.optional().describe("With `filter`: deliveries to leave alone."),
    ids: deliveryIds.min(1).optional(),
    ...counting,
    resend: z.boolean().optional().describe("Lets a replay take delivered ones too."),
  })
  .refine(
    ({ filter, ids, count_id }) => [filter, ids, count_id].filter(Boolean).length === 1,
    "Give either filter, ids or count_id.",
  )
  .refine(({ count_id, dry_run }) => !(count_id && dry_run), "A count_id starts its job, so it takes no dry_run.")
  .refine(({ except, filter }) => !except || filter, "except needs a filter.")
  .refine(({ keep, dry_run }) => !keep || dry_run, "keep needs dry_run.");
export type BulkRequest = z.output<typeof bulkRequestSchema>;

export const backfillRequestSchema = z
  .strictObject({
    filter: eventFilterSchema
      .extend({ unwanted: z.union([z.boolean(), z.stringbool()]).optional() })
      .optional()
      .describe("As for `GET /api/events`. `{}` is every stored event."),
    ...counting,
  })
  .refine(({ filter, count_id }) => !filter !== !count_id, "Give either filter or count_id.")
  .refine(({ count_id, dry_run }) => !(count_id && dry_run), "A count_id starts its job, so it takes no dry_run.")
  .refine(({ keep, dry_run }) => !keep || dry_run, "keep needs dry_run.");
export type BackfillRequest = z.output<typeof backfillRequestSchema>;

export const bulkResultSchema = z
  .object({
    matched: z.int(),
    job_id: z.string().nullable().describe("Null on a dry run."),
    count_id: z.string().optional().describe("With `keep`."),
    left_out: leftOutSchema.optional(),
  })
  .meta({ id: "BulkResult" });
export type BulkResult = z.output<typeof bulkResultSchema>;
