import { z } from "zod";
import { pageOf } from "@/lib/base/paging";
import { cancelJob, jobQuerySchema, listJobs, readJob } from "@/lib/controls/bulk/jobs";
import { bulkRequestSchema, bulkResultSchema, jobSchema } from "@/lib/controls/bulk/schemas";
import { startJob } from "@/lib/controls/bulk/start";
import { replayDelivery } from "@/lib/controls/replay";
import { readDelivery } from "@/lib/history/deliveries/detail";
import { groupsMatching } from "@/lib/history/deliveries/groups";
import { listDeliveries } from "@/lib/history/deliveries/list";
import {
  deadLetterGroupSchema,
  deliveryDetailSchema,
  deliveryItemSchema,
  deliverySchema,
} from "@/lib/history/deliveries/schemas";
import { searchPageOf } from "@/lib/history/events/search";
import { deliveryFilterSchema, deliveryQuerySchema } from "@/lib/history/filter";
import { route } from "../route";

export const deliveryRoutes = [
  route("GET /api/deliveries", {
    role: "viewer",
    summary: "List deliveries, waiting and finished",
    query: deliveryQuerySchema,
    result: searchPageOf(deliveryItemSchema),
    handle: ({ ctx, actor, query }) => listDeliveries(ctx, actor, query),
  }),
  route("GET /api/deliveries/{id}", {
    role: "viewer",
    summary: "Read a delivery, with its attempts and its request",
    result: deliveryDetailSchema,
    handle: ({ ctx, actor, params }) => readDelivery(ctx, actor, params.id),
  }),
  route("POST /api/deliveries/{id}/replay", {
    role: "operator",
    summary: "Queue a finished delivery again",
    body: z.strictObject({ resend: z.boolean().optional().describe("Needed for a delivered one.") }).optional(),
    status: 202,
    result: deliverySchema,
    handle: ({ ctx, actor, params, body }) => replayDelivery(ctx, actor, params.id, body?.resend ?? false),
  }),
  ...(["replay", "discard"] as const).map((kind) =>
    route(`POST /api/deliveries/${kind}`, {
      role: "operator",
      summary: `Start a job to ${kind} the deliveries that match`,
      body: bulkRequestSchema,
      status: 202,
      result: bulkResultSchema,
      handle: ({ ctx, actor, body }) => startJob(ctx, actor, kind, body),
    }),
  ),
  route("GET /api/dead-letters", {
    role: "viewer",
    summary: "Count the dead letters that match by target and cause, all in one page",
    query: deliveryFilterSchema.omit({ state: true }),
    result: pageOf(deadLetterGroupSchema),
    handle: async ({ ctx, actor, query }) => ({ items: await groupsMatching(ctx, actor, query), next_cursor: null }),
  }),
  route("GET /api/jobs", {
    role: "viewer",
    summary: "List the bulk jobs of the last week",
    query: jobQuerySchema,
    result: pageOf(jobSchema),
    handle: ({ ctx, query }) => listJobs(ctx, query),
  }),
  route("GET /api/jobs/{id}", {
    role: "viewer",
    summary: "Read a job's progress",
    result: jobSchema,
    handle: ({ ctx, params }) => readJob(ctx, params.id),
  }),
  route("DELETE /api/jobs/{id}", {
    role: "operator",
    summary: "Cancel a job",
    handle: ({ ctx, actor, params }) => cancelJob(ctx, actor, params.id),
  }),
];
