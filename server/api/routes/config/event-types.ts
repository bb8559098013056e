import { z } from "zod";
import { filterText, pageOf, pageQuery } from "@/lib/base/paging";
import {
  addEventType,
  eventTypeSchema,
  listEventTypes,
  newEventTypeSchema,
  removeEventType,
} from "@/lib/config-edit/event-types";
import { defineRoute } from "../../route";
import { tag } from "./inputs";

export const eventTypeRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/event-types",
    role: "viewer",
    tag,
    summary: "List the known event types, with their schemas and examples",
    query: pageQuery,
    result: pageOf(eventTypeSchema),
    handle: ({ ctx, query }) => listEventTypes(ctx, query),
  }),
  defineRoute({
    method: "POST",
    path: "/api/event-types",
    role: "admin",
    tag,
    summary: "Add an event type, so that targets can name it before its first event",
    body: newEventTypeSchema,
    status: 201,
    result: eventTypeSchema,
    handle: ({ ctx, actor, body }) => addEventType(ctx, actor, body),
  }),
  defineRoute({
    method: "DELETE",
    path: "/api/event-types/{type}",
    role: "admin",
    tag,
    summary: "Remove an event type that no target names; its events stay",
    params: z.object({ type: filterText }),
    status: 204,
    handle: ({ ctx, actor, params }) => removeEventType(ctx, actor, params.type),
  }),
];
