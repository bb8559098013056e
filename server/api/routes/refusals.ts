import { z } from "zod";
import { numberCursor, pageOf, pageQuery, toPage } from "@/lib/base/paging";
import { clearRefusals, discardInboxRow, listInbox, listRefusals } from "@/lib/ingest/refusals/list";
import { inboxRowSchema, refusalSchema } from "@/lib/ingest/refusals/schemas";
import { defineRoute } from "../route";

const query = pageQuery.extend({ cursor: numberCursor });

export const refusalsRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/refusals",
    role: "viewer",
    tag: "Events",
    summary: "List the requests with events that were refused, by sender and cause",
    query,
    result: pageOf(refusalSchema),
    async handle({ ctx, query: { limit, cursor } }) {
      const start = Number(cursor ?? 0);
      return toPage((await listRefusals(ctx)).slice(start), limit, () => String(start + limit));
    },
  }),
  defineRoute({
    method: "DELETE",
    path: "/api/refusals",
    role: "operator",
    tag: "Events",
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
  defineRoute({
    method: "GET",
    path: "/api/inbox",
    role: "viewer",
    tag: "Events",
    summary: "List the rows of the SQL inbox that no worker can take in",
    query,
    result: pageOf(inboxRowSchema),
    handle: ({ ctx, query }) => listInbox(ctx, query),
  }),
  defineRoute({
    method: "DELETE",
    path: "/api/inbox/{id}",
    role: "admin",
    tag: "Events",
    summary: "Discard such a row, for good",
    params: z.object({ id: z.string() }),
    status: 204,
    handle: ({ ctx, actor, params }) => discardInboxRow(ctx, actor, params.id),
  }),
];
