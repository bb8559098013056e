import { z } from "zod";
import {
  explainScope,
  explanationSchema,
  inheritedSchema,
  inheritedView,
  resolvedSchema,
  resolvedView,
} from "@/lib/config/views";
import { scopeTree, treeSchema } from "@/lib/config-edit/tree";
import { pairScope, scopeSchema } from "@/lib/events/scope";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { coverageQuerySchema, coverageSchema, readCoverage, readStanding } from "@/lib/health/coverage";
import { currentConfiguration } from "@/lib/routing/current";
import { route } from "../../route";
import { pairParams } from "./inputs";

const scopeQuery = z.object({ scope: scopeSchema.default("global") });

export const viewRoutes = [
  route("GET /api/scopes", {
    role: "viewer",
    summary: "Read every scope at once, and the state of the managed file",
    result: treeSchema,
    handle: ({ ctx, actor }) => scopeTree(ctx, actor),
  }),
  route("GET /api/webhooks/resolved", {
    role: "viewer",
    summary: "Read what fires in a scope",
    query: scopeQuery,
    result: resolvedSchema,
    handle: async ({ ctx, actor, query }) => resolvedView(await readStanding(ctx), query.scope, actor.role),
  }),
  route("GET /api/pairs/{uid}/webhooks/resolved", {
    role: "viewer",
    summary: "Read what fires for a pair",
    params: pairParams,
    result: resolvedSchema,
    handle: async ({ ctx, actor, params }) => resolvedView(await readStanding(ctx), pairScope(params.uid), actor.role),
  }),
  route("GET /api/webhooks/inherited", {
    role: "viewer",
    summary: "Read what a scope inherits, leaving its own block aside",
    query: scopeQuery,
    result: inheritedSchema,
    handle: async ({ ctx, actor, query }) => inheritedView(await currentConfiguration(ctx), query.scope, actor.role),
  }),
  route("GET /api/webhooks/explain", {
    role: "viewer",
    summary: "Read what each level does to each target, and who would get an event",
    query: scopeQuery.extend({
      event: z.string().max(256).optional().describe("An event type."),
      level: z.enum(EVENT_LEVELS).optional().describe("The level that the event would state."),
    }),
    result: explanationSchema,
    handle: async ({ ctx, actor, query: { scope, event, level } }) =>
      explainScope(await readStanding(ctx), scope, actor.role, event ? { type: event, level } : undefined),
  }),
  route("GET /api/webhooks/coverage", {
    role: "viewer",
    summary: "Read every pair against every target, and where nobody would hear of a blocked deletion",
    query: coverageQuerySchema,
    result: coverageSchema,
    handle: ({ ctx, query }) => readCoverage(ctx, query),
  }),
];
