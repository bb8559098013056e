import { z } from "zod";
import { pageOf } from "@/lib/base/paging";
import {
  liftStop,
  reportStops,
  startStop,
  stopReportSchema,
  stopRequestSchema,
  stopScopeSchema,
} from "@/lib/controls/emergency/stops";
import { METRICS_TYPE, renderMetrics } from "@/lib/health/metrics/render";
import { statusSchema } from "@/lib/health/status/schemas";
import { readStatus } from "@/lib/health/status/status";
import { eventQuerySchema } from "@/lib/history/events/filter";
import { listEvents, readEventJson } from "@/lib/history/events/read";
import { eventDetailSchema, eventItemSchema } from "@/lib/history/events/schemas";
import { searchPageOf } from "@/lib/history/events/search";
import { defineRoute } from "../route";

export const eventsRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/events",
    role: "viewer",
    tag: "Events",
    summary: "List the events that came in",
    query: eventQuerySchema,
    result: searchPageOf(eventItemSchema),
    handle: ({ ctx, actor, query }) => listEvents(ctx, actor, query),
  }),
  defineRoute({
    method: "GET",
    path: "/api/events/{event_id}",
    role: "viewer",
    tag: "Events",
    summary: "Read an event, where it went, and why other targets passed it over",
    params: z.object({ event_id: z.string() }),
    result: eventDetailSchema,
    resultType: "application/json",
    handle: ({ ctx, actor, params }) => readEventJson(ctx, actor, params.event_id),
  }),
  defineRoute({
    method: "GET",
    path: "/api/emergency",
    role: "viewer",
    tag: "Emergency stop",
    summary: "List the stops in force, with what each has stopped",
    result: pageOf(stopReportSchema),
    handle: async ({ ctx }) => ({ items: await reportStops(ctx), next_cursor: null }),
  }),
  defineRoute({
    method: "POST",
    path: "/api/emergency",
    role: "operator",
    tag: "Emergency stop",
    summary: "Stop sending, for everything or for one account",
    body: stopRequestSchema,
    status: 201,
    result: stopReportSchema,
    handle: ({ ctx, actor, body }) => startStop(ctx, actor, body),
  }),
  defineRoute({
    method: "DELETE",
    path: "/api/emergency",
    role: "operator",
    tag: "Emergency stop",
    summary: "Lift a stop; the headers Tierhook-Stopped and Tierhook-Replay-Filter say what there is to replay",
    query: z.strictObject({
      scope: stopScopeSchema,
      replay: z
        .stringbool()
        .optional()
        .describe("Also replay what it stopped, ahead of new events. The header Tierhook-Job names the job."),
    }),
    status: 204,
    async handle({ ctx, actor, query, responseHeaders }) {
      const { stopped, counting, filter, job_id } = await liftStop(ctx, actor, query.scope, query.replay ?? false);
      if (job_id) responseHeaders.set("tierhook-job", job_id);
      responseHeaders.set("tierhook-stopped", String(stopped));
      if (counting) responseHeaders.set("tierhook-counting", "true");
      responseHeaders.set("tierhook-replay-filter", new URLSearchParams(filter).toString());
    },
  }),
  defineRoute({
    method: "GET",
    path: "/api/status",
    role: "viewer",
    tag: "System",
    summary: "Read the workers, the totals and what needs attention",
    result: statusSchema,
    handle: ({ ctx }) => readStatus(ctx),
  }),
  defineRoute({
    method: "GET",
    path: "/metrics",
    role: "viewer",
    tag: "System",
    summary: "Scrape the Prometheus metrics",
    result: z.string(),
    resultType: METRICS_TYPE,
    handle: ({ ctx }) => renderMetrics(ctx),
  }),
];
