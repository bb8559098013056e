import { z } from "zod";
import { egressPolicySchema, readEgressPolicy } from "@/lib/access/egress-policy";
import { withinDeadline } from "@/lib/base/db/unavailable";
import { TierhookError } from "@/lib/base/errors";
import { METRICS_TYPE, renderMetrics } from "@/lib/health/metrics";
import { statusSchema } from "@/lib/health/status/schemas";
import { readStatus } from "@/lib/health/status/status";
import { readStorage, startBackup, storageSchema } from "@/lib/install/storage";
import { openApiDocument } from "../openapi";
import { route, type TaggedRoute } from "../route";

const HEALTH_DEADLINE_MS = 2000;

export const systemRoutes = [
  route("GET /api/status", {
    role: "viewer",
    summary: "Read the workers, the totals and what needs attention",
    result: statusSchema,
    handle: ({ ctx }) => readStatus(ctx),
  }),
  route("GET /metrics", {
    role: "viewer",
    summary: "Scrape the Prometheus metrics",
    result: z.string(),
    resultType: METRICS_TYPE,
    handle: ({ ctx }) => renderMetrics(ctx),
  }),
  route("GET /healthz", {
    role: "open",
    summary: "200 when the database answers, else 503",
    result: z.object({ status: z.literal("ok") }),
    async handle({ ctx }) {
      await withinDeadline(ctx.db.sql("select"), HEALTH_DEADLINE_MS).catch(() => {
        throw new TierhookError("database_unavailable", "The database is not answering.");
      });
      return { status: "ok" as const };
    },
  }),
  route("GET /api/egress", {
    role: "viewer",
    summary: "Say where requests may go",
    result: egressPolicySchema,
    handle: ({ ctx }) => readEgressPolicy(ctx),
  }),
  route("GET /api/storage", {
    role: "admin",
    summary: "Show the last backup, and what the data takes on disk",
    result: storageSchema,
    handle: ({ ctx }) => readStorage(ctx),
  }),
  route("POST /api/backups", {
    role: "admin",
    summary: "Start a backup like the daily one",
    description: "`GET /api/storage` has its progress, and then its result.",
    body: z.strictObject({}).optional(),
    status: 202,
    result: storageSchema,
    handle: ({ ctx, actor }) => startBackup(ctx, actor),
  }),
];

/** The route that describes the table it is in. */
export function openApiRoute(allRoutes: () => TaggedRoute[]) {
  let document: Record<string, unknown> | undefined;
  return route("GET /api/openapi.json", {
    role: "viewer",
    summary: "Describe this API in OpenAPI 3.1",
    result: z.looseObject({}),
    async handle() {
      document ??= openApiDocument(allRoutes());
      return document;
    },
  });
}
