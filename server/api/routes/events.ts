import { z } from "zod";
import { numberCursor, pageOf, pageQuery, toPage } from "@/lib/base/paging";
import { eventDetailSchema, eventItemSchema, listEvents, readEventJson } from "@/lib/history/events/read";
import { searchPageOf } from "@/lib/history/events/search";
import { eventQuerySchema } from "@/lib/history/filter";
import { acceptEvents } from "@/lib/ingest/accept";
import { MAX_EVENTS } from "@/lib/ingest/limits";
import { parseEvents } from "@/lib/ingest/parse";
import {
  clearRefusals,
  discardInboxRow,
  inboxRowSchema,
  listInbox,
  listRefusals,
  refusalSchema,
} from "@/lib/ingest/refusals";
import { eventSchema, receiptSchema } from "@/lib/ingest/schemas";
import { route } from "../route";

const query = pageQuery.extend({ cursor: numberCursor });

export const eventRoutes = [
  // server/ingest.ts answers this one before the router sees it, with the same two functions.
  route("POST /api/events", {
    role: "ingest",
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
  route("GET /api/events", {
    role: "viewer",
    summary: "List the events that came in",
    query: eventQuerySchema,
    result: searchPageOf(eventItemSchema),
    handle: ({ ctx, actor, query }) => listEvents(ctx, actor, query),
  }),
  route("GET /api/events/{event_id}", {
    role: "viewer",
    summary: "Read an event, where it went, and why other targets passed it over",
    result: eventDetailSchema,
    resultType: "application/json",
    handle: ({ ctx, actor, params }) => readEventJson(ctx, actor, params.event_id),
  }),
  route("GET /api/refusals", {
    role: "viewer",
    summary: "List the requests with events that were refused, by sender and cause",
    query,
    result: pageOf(refusalSchema),
    async handle({ ctx, query: { limit, cursor } }) {
      const start = Number(cursor ?? 0);
      return toPage((await listRefusals(ctx)).slice(start), limit, () => String(start + limit));
    },
  }),
  route("DELETE /api/refusals", {
    role: "operator",
    summary: "Clear the refusals that have been dealt with",
    query: z.object({
      until: z.iso
        .datetime({ offset: true })
        .startsWith("2", "Must be a time such as a refusal's last_at.")
        .optional()
        .describe("Keeps those whose `last_at` is later."),
    }),
    result: z.object({ cleared: z.int() }),
    handle: ({ ctx, actor, query }) => clearRefusals(ctx, actor, query.until),
  }),
  route("GET /api/inbox", {
    role: "viewer",
    summary: "List the rows of the SQL inbox that no worker can take in",
    query,
    result: pageOf(inboxRowSchema),
    handle: ({ ctx, query }) => listInbox(ctx, query),
  }),
  route("DELETE /api/inbox/{id}", {
    role: "admin",
    summary: "Discard such a row, for good",
    handle: ({ ctx, actor, params }) => discardInboxRow(ctx, actor, params.id),
  }),
];
