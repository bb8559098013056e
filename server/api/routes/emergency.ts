import { z } from "zod";
import { pageOf } from "@/lib/base/paging";
import * as stops from "@/lib/controls/emergency/stops";
import { route } from "../route";

export const emergencyRoutes = [
  route("GET /api/emergency", {
    role: "viewer",
    summary: "List the stops in force, with what each has stopped",
    result: pageOf(stops.stopReportSchema),
    handle: async ({ ctx }) => ({ items: await stops.reportStops(ctx), next_cursor: null }),
  }),
  route("POST /api/emergency", {
    role: "operator",
    summary: "Stop sending, for everything or for one account",
    body: stops.stopRequestSchema,
    status: 201,
    result: stops.stopReportSchema,
    handle: ({ ctx, actor, body }) => stops.startStop(ctx, actor, body),
  }),
  route("DELETE /api/emergency", {
    role: "operator",
    summary: "Lift a stop; the headers Tierhook-Stopped and Tierhook-Replay-Filter say what there is to replay",
    query: z.strictObject({
      scope: stops.stopScopeSchema,
      replay: z
        .stringbool()
        .optional()
        .describe("Also replay what it stopped, ahead of new events. The header Tierhook-Job names the job."),
    }),
    async handle({ ctx, actor, query, responseHeaders }) {
      const { scope, replay = false } = query;
      const { stopped, counting, filter, job_id } = await stops.liftStop(ctx, actor, scope, replay);
      if (job_id) responseHeaders.set("tierhook-job", job_id);
      responseHeaders.set("tierhook-stopped", String(stopped));
      if (counting) responseHeaders.set("tierhook-counting", "true");
      responseHeaders.set("tierhook-replay-filter", new URLSearchParams(filter).toString());
    },
  }),
];
