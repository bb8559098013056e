import { pageOf } from "@/lib/base/paging";
import { checkVariables, variableCheckSchema, variableNamesSchema } from "@/lib/config-edit/lacks";
import {
  conditionDraftSchema,
  conditionTrialSchema,
  previewDraft,
  requestDraftSchema,
  requestPreviewSchema,
  tryCondition,
} from "@/lib/config-edit/preview";
import { EVENT_VERSIONS, eventVersionSchema } from "@/lib/events/catalogue/versions";
import { route } from "../route";

export const previewRoutes = [
  route("GET /api/event-versions", {
    role: "viewer",
    summary: "List the envelope's versions",
    result: pageOf(eventVersionSchema),
    handle: async () => ({ items: EVENT_VERSIONS, next_cursor: null }),
  }),
  route("POST /api/previews/request", {
    role: "admin",
    summary: "Show the request that a draft target would get",
    body: requestDraftSchema,
    result: requestPreviewSchema,
    handle: ({ ctx, body }) => previewDraft(ctx, body),
  }),
  route("POST /api/previews/condition", {
    role: "admin",
    summary: "Try a condition on the latest events",
    body: conditionDraftSchema,
    result: conditionTrialSchema,
    handle: ({ ctx, body }) => tryCondition(ctx, body),
  }),
  route("POST /api/previews/variables", {
    role: "admin",
    summary: "Find out which variables for `_env` fields the workers lack",
    body: variableNamesSchema,
    result: variableCheckSchema,
    handle: ({ ctx, body }) => checkVariables(ctx.db.sql, body.names),
  }),
];
