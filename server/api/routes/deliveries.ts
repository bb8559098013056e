import { z } from "zod";
import { pageOf } from "@/lib/base/paging";
import { cancelJob, jobQuerySchema, listJobs, readJob } from "@/lib/controls/bulk/jobs";
import { bulkRequestSchema, bulkResultSchema, jobSchema } from "@/lib/controls/bulk/schemas";
import { startJob } from "@/lib/controls/bulk/start";
import { replayDelivery } from "@/lib/controls/replay";
import { readDelivery } from "@/lib/history/deliveries/detail";
import { deliveryFilterSchema, deliveryQuerySchema } from "@/lib/history/deliveries/filter";
import { groupsMatching } from "@/lib/history/deliveries/groups";
import { listDeliveries } from "@/lib/history/deliveries/list";
import {
  deadLetterGroupSchema,
  deliveryDetailSchema,
  deliveryItemSchema,
  deliverySchema,
} from "@/lib/history/deliveries/schemas";
import { searchPageOf } from "@/lib/history/events/search";
import { defineRoute } from "../route";

const tag = "Deliveries";
const params = z.object({ id: z.string() });

export const deliveriesRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/deliveries",
    role: "viewer",
    tag,
    summary: "List deliveries, waiting and finished",
    query: deliveryQuerySchema,
    result: searchPageOf(deliveryItemSchema),
    handle: ({ ctx, actor, query }) => listDeliveries(ctx, actor, query),
  }),
  defineRoute({
    method: "GET",
    path: "/api/deliveries/{id}",
    role: "viewer",
    tag,
    summary: "Read a delivery, with its attempts and its request",
    params,
    result: deliveryDetailSchema,
    handle: ({ ctx, actor, params }) => readDelivery(ctx, actor, params.id),
  }),
  defineRoute({
    method: "POST",
    path: "/api/deliveries/{id}/replay",
    role: "operator",
    tag,
    summary: "Queue a finished delivery again",
    params,
    body: z.strictObject({ resend: z.boolean().optional().describe("Needed for a delivered one.") }).optional(),
    status: 202,
    result: deliverySchema,
    handle: ({ ctx, actor, params, body }) => replayDelivery(ctx, actor, params.id, body?.resend ?? false),
  }),
  ...(["replay", "discard"] as const).map((kind) =>
    defineRoute({
      method: "POST",
      path: `/api/deliveries/${kind}`,
      role: "operator",
      tag,
      summary: `Start a job to ${kind} the deliveries that match`,
      body: bulkRequestSchema,
      status: 202,
      result: bulkResultSchema,
      handle: ({ ctx, actor, body }) => startJob(ctx, actor, kind, body),
    }),
  ),
  defineRoute({
    method: "GET",
    path: "/api/dead-letters",
    role: "viewer",
    tag,
    summary: "Count the dead letters that match by target and cause, all in one page",
    query: deliveryFilterSchema.omit({ state: true }),
    result: pageOf(deadLetterGroupSchema),
    handle: async ({ ctx, actor, query }) => ({ items: await groupsMatching(ctx, actor, query), next_cursor: null }),
  }),
  defineRoute({
    method: "GET",
    path: "/api/jobs",
    role: "viewer",
    tag,
    summary: "List the bulk jobs of the last week",
    query: jobQuerySchema,
    result: pageOf(jobSchema),
    handle: ({ ctx, query }) => listJobs(ctx, query),
  }),
  defineRoute({
    method: "GET",
    path: "/api/jobs/{id}",
    role: "viewer",
    tag,
    summary: "Read a job's progress",
    params,
    result: jobSchema,
    handle: ({ ctx, params }) => readJob(ctx, params.id),
  }),
  defineRoute({
    method: "DELETE",
    path: "/api/jobs/{id}",
    role: "operator",
    tag,
    summary: "Cancel a job",
    params,
    status: 204,
    handle: ({ ctx, actor, params }) => cancelJob(ctx, actor, params.id),
  }),
];
