import { pageOf, pageQuery } from "@/lib/base/paging";
import { addEventType, eventTypeSchema, listEventTypes, newEventTypeSchema } from "@/lib/config-edit/event-types";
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
];
