import { z } from "zod";
import { egressPolicySchema, readEgressPolicy } from "@/lib/access/egress-policy";
import { withinDeadline } from "@/lib/base/db/unavailable";
import { TierhookError } from "@/lib/base/errors";
import { readStorage, startBackup, storageSchema } from "@/lib/install/storage";
import { openApiDocument } from "../openapi";
import { defineRoute, type Route } from "../route";

const tag = "System";
const HEALTH_DEADLINE_MS = 2000;

export const systemRoutes = [
  defineRoute({
    method: "GET",
    path: "/healthz",
    role: "open",
    tag,
    summary: "200 when the database answers, else 503",
    result: z.object({ status: z.literal("ok") }),
    async handle({ ctx }) {
      await withinDeadline(ctx.db.sql("select"), HEALTH_DEADLINE_MS).catch(() => {
        throw new TierhookError("database_unavailable", "The database is not answering.");
      });
      return { status: "ok" as const };
    },
  }),
  defineRoute({
    method: "GET",
    path: "/api/egress",
    role: "viewer",
    tag,
    summary: "Say where requests may go",
    result: egressPolicySchema,
    handle: ({ ctx }) => readEgressPolicy(ctx),
  }),
  defineRoute({
    method: "GET",
    path: "/api/storage",
    role: "admin",
    tag,
    summary: "Show the last backup, and what the data takes on disk",
    result: storageSchema,
    handle: ({ ctx }) => readStorage(ctx),
  }),
  defineRoute({
    method: "POST",
    path: "/api/backups",
    role: "admin",
    tag,
    summary: "Start a backup like the daily one",
    description: "`GET /api/storage` has its progress, and then its result.",
    body: z.strictObject({}).optional(),
    status: 202,
    result: storageSchema,
    handle: ({ ctx, actor }) => startBackup(ctx, actor),
  }),
];

/** The route that describes the table it is in. */
export function openApiRoute(allRoutes: () => Route[]) {
  let document: Record<string, unknown> | undefined;
  return defineRoute({
    method: "GET",
    path: "/api/openapi.json",
    role: "viewer",
    tag,
    summary: "Describe this API in OpenAPI 3.1",
    result: z.looseObject({}),
    async handle() {
      document ??= openApiDocument(allRoutes());
      return document;
    },
  });
}
