import { z } from "zod";
import { pageOf, pageQuery } from "@/lib/base/paging";
import { newWatchSchema } from "@/lib/config/watches";
import { deleteNamed, saveNamed } from "@/lib/config-edit/edit-named";
import { WATCHES } from "@/lib/config-edit/watches";
import {
  getWatch,
  listWatches,
  proposalQuery,
  proposalSchema,
  proposeWatch,
  watchSchema,
} from "@/lib/health/watches/read";
import { route } from "../route";

const params = z.object({ id: z.string().max(64) });

export const watchRoutes = [
  route("GET /api/watches", {
    role: "viewer",
    summary: "List the watches, each with its state",
    query: pageQuery,
    result: pageOf(watchSchema),
    handle: ({ ctx, query }) => listWatches(ctx, query),
  }),
  route("POST /api/watches", {
    role: "admin",
    summary: "Add a watch, which speaks up when an event fails to come",
    body: newWatchSchema,
    status: 201,
    result: watchSchema,
    handle: async ({ ctx, actor, body }) => getWatch(ctx, await saveNamed(ctx, actor, WATCHES, body)),
  }),
  route("GET /api/watches/proposal", {
    role: "viewer",
    summary: "Propose a watch's period from the events that have come in",
    query: proposalQuery,
    result: proposalSchema,
    handle: ({ ctx, query }) => proposeWatch(ctx, query),
  }),
  route("GET /api/watches/{id}", {
    role: "viewer",
    summary: "Read a watch",
    params,
    result: watchSchema,
    handle: ({ ctx, params }) => getWatch(ctx, params.id),
  }),
  route("PATCH /api/watches/{id}", {
    role: "admin",
    summary: "Change a watch; null takes a member away",
    params,
    body: newWatchSchema.partial(),
    result: watchSchema,
    handle: async ({ ctx, actor, params, body }) =>
      getWatch(ctx, await saveNamed(ctx, actor, WATCHES, body, params.id)),
  }),
  route("DELETE /api/watches/{id}", {
    role: "admin",
    summary: "Delete a watch",
    params,
    handle: async ({ ctx, actor, params }) => void (await deleteNamed(ctx, actor, WATCHES, params.id)),
  }),
];
