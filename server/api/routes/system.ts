import { z } from "zod";
import { egressPolicySchema, readEgressPolicy } from "@/lib/access/egress-policy";
import { withinDeadline } from "@/lib/base/db/deadline";
import { TierhookError } from "@/lib/base/errors";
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
