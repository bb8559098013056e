import { z } from "zod";
import { TierhookError } from "@/lib/base/errors";
import { allows } from "@/lib/base/roles";
import { resolveDraft } from "@/lib/config-edit/draft-target";
import { testResultSchema, testSavedTarget, testTarget } from "@/lib/controls/test-send";
import { scopeSchema } from "@/lib/events/scope";
import { acceptEvents } from "@/lib/ingest/accept";
import { MAX_EVENTS } from "@/lib/ingest/limits";
import { parseEvents } from "@/lib/ingest/parse";
import { eventSchema, receiptSchema } from "@/lib/ingest/schemas";
import { defineRoute } from "../route";

export const sendingRoutes = [
  // server/ingest.ts answers this one before the router sees it, with the same two functions.
  defineRoute({
    method: "POST",
    path: "/api/events",
    role: "ingest",
    tag: "Events",
    summary: "Take in one event, or an array of them",
    description: "The answer comes once the events and their deliveries are durable. An array is all or nothing.",
    body: z.union([eventSchema, z.array(eventSchema).max(MAX_EVENTS)]),
    bodyType: "application/json",
    checksBody: true,
    anyText: true,
    status: 202,
    result: receiptSchema,
    handle: ({ ctx, body }) => acceptEvents(ctx, parseEvents(String(body), Date.now())),
  }),
  defineRoute({
    method: "POST",
    path: "/api/webhooks/test",
    role: "operator",
    tag: "Targets",
    summary: "Send `webhook.test` to a target, once",
    description: "A worker sends it, and no delivery is made. With no worker the answer is 503.",
    body: z
      .strictObject({
        scope: scopeSchema.prefault("global"),
        name: z.string().optional().describe("Of a saved target."),
        target: z.looseObject({}).optional().describe("For admins: a target as it would be saved at the scope."),
        send_credentials: z
          .boolean()
          .optional()
          .describe("Lets `target` take kept or inherited credentials to another host."),
      })
      .refine(({ name, target }) => name !== undefined || target, {
        path: ["name"],
        message: "Give a name or a target.",
      }),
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
];
