import { z } from "zod";
import { TierhookError } from "@/lib/base/errors";
import { pageOf } from "@/lib/base/paging";
import { allows } from "@/lib/base/roles";
import { removeTarget, renameSchema, renameTarget, resolveDraft, rotateSecret } from "@/lib/config-edit/blocks";
import { backfillRequestSchema, bulkResultSchema } from "@/lib/controls/bulk/schemas";
import { startBackfill } from "@/lib/controls/bulk/start";
import { findConfiguredLane, lanePatchSchema, listUses, patchLane, readLane } from "@/lib/controls/lane";
import { testResultSchema, testSavedTarget, testTarget } from "@/lib/controls/test-send";
import { scopeSchema } from "@/lib/events/schemas";
import { laneQuerySchema, listLanes } from "@/lib/health/lanes/list";
import { backlogOf, findLane } from "@/lib/health/lanes/rows";
import {
  backlogSchema,
  laneDetailSchema,
  laneSchema,
  laneUseSchema,
  rangeSchema,
  seriesSchema,
} from "@/lib/health/lanes/schemas";
import { readSeries } from "@/lib/health/lanes/stats";
import { route } from "../route";
import { dependantsQuery, withEtag, writeOptions } from "./config";

const testSchema = z
  .strictObject({
    scope: scopeSchema.prefault("global"),
    name: z.string().optional().describe("Of a saved target."),
    target: z.looseObject({}).optional().describe("For admins: a target as it would be saved at the scope."),
    send_credentials: z
      .boolean()
      .optional()
      .describe("Lets `target` take kept or inherited credentials to another host."),
  })
  .refine(({ name, target }) => name !== undefined || target, { path: ["name"], message: "Give a name or a target." });

export const targetRoutes = [
  route("POST /api/webhooks/test", {
    role: "operator",
    summary: "Send `webhook.test` to a target, once",
    description: "A worker sends it, and no delivery is made. With no worker the answer is 503.",
    body: testSchema,
    result: testResultSchema,
    async handle({ ctx, actor, body: { scope, name = "", target, send_credentials } }) {
      if (!target) return testSavedTarget(ctx, actor, scope, name);
      if (!allows(actor.role, "admin")) {
        throw new TierhookError("forbidden", "Testing a target that is not saved needs the admin role.");
      }
      const draft = await resolveDraft(ctx, scope, { name: name || "unsaved", ...target }, send_credentials);
      return testTarget(ctx, actor, scope, draft);
    },
  }),
  route("GET /api/targets", {
    role: "viewer",
    summary: "List the targets' lanes, with their health and backlog",
    query: laneQuerySchema,
    result: pageOf(laneSchema),
    handle: ({ ctx, query }) => listLanes(ctx, query),
  }),
  route("GET /api/targets/{id}", {
    role: "viewer",
    summary: "Read a target: its lane and its fields",
    result: laneDetailSchema,
    handle: async ({ ctx, actor, params, responseHeaders }) =>
      withEtag(responseHeaders, await readLane(ctx, actor, params.id)),
  }),
  route("PATCH /api/targets/{id}", {
    role: "operator",
    summary: "Pause, resume or disable a target, or (admins) change its fields",
    query: dependantsQuery,
    takesIfMatch: true,
    body: lanePatchSchema,
    checksBody: true,
    result: laneDetailSchema,
    async handle({ ctx, actor, params, query, body, headers, responseHeaders }) {
      return withEtag(responseHeaders, await patchLane(ctx, actor, params.id, body, writeOptions(query, headers)));
    },
  }),
  route("DELETE /api/targets/{id}", {
    role: "admin",
    summary: "Remove a target from the key's own scope; its history stays",
    query: dependantsQuery,
    takesIfMatch: true,
    async handle({ ctx, actor, params, query, headers }) {
      await removeTarget(ctx, actor, await findConfiguredLane(ctx, params.id), writeOptions(query, headers));
    },
  }),
  route("GET /api/targets/{id}/backlog", {
    role: "viewer",
    summary: "Count a target's deliveries",
    result: backlogSchema,
    handle: async ({ ctx, params }) => backlogOf(await findLane(ctx, params.id)),
  }),
  route("GET /api/targets/{id}/series", {
    role: "viewer",
    summary: "Read a target's throughput, failures and latency over time",
    query: z.strictObject({ range: rangeSchema.default("24h") }),
    result: seriesSchema,
    async handle({ ctx, params, query }) {
      const { id, now } = await findLane(ctx, params.id);
      return readSeries(ctx.db.sql, id, query.range, now);
    },
  }),
  route("GET /api/targets/{id}/scopes", {
    role: "viewer",
    summary: "List the scopes where a target fires, all in one page",
    result: pageOf(laneUseSchema),
    handle: async ({ ctx, params }) => ({ items: await listUses(ctx, params.id), next_cursor: null }),
  }),
  route("POST /api/targets/{id}/rotate-secret", {
    role: "admin",
    summary: "Make a new signing secret; the old one signs too for 24 hours",
    result: z.object({ signing_secret: z.string().describe("Shown this once.") }),
    async handle({ ctx, actor, params }) {
      return { signing_secret: await rotateSecret(ctx, actor, await findConfiguredLane(ctx, params.id)) };
    },
  }),
  route("POST /api/targets/{id}/rename", {
    role: "admin",
    summary: "Rename a target at every level that names it; its id, secrets, backlog and history stay",
    body: renameSchema,
    result: laneDetailSchema,
    async handle({ ctx, actor, params, body, responseHeaders }) {
      await renameTarget(ctx, actor, await findConfiguredLane(ctx, params.id), body.name);
      return withEtag(responseHeaders, await readLane(ctx, actor, params.id));
    },
  }),
  route("POST /api/targets/{id}/backfill", {
    role: "operator",
    summary: "Start a job to send a target the stored events that it wants and has no delivery for",
    body: backfillRequestSchema,
    status: 202,
    result: bulkResultSchema,
    handle: ({ ctx, actor, params, body }) => startBackfill(ctx, actor, params.id, body),
  }),
];
