import { z } from "zod";
import { pageOf, pageQuery } from "@/lib/base/paging";
import { createWatch, deleteWatch, patchWatch } from "@/lib/config-edit/sources/edit";
import { newWatchSchema, watchPatchSchema } from "@/lib/config-edit/watches";
import {
  getWatch,
  listWatches,
  proposalQuery,
  proposalSchema,
  proposeWatch,
  watchSchema,
} from "@/lib/health/watches/read";
import { defineRoute } from "../route";

const tag = "Watches";
const params = z.object({ id: z.string().max(64) });

export const watchesRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/watches",
    role: "viewer",
    tag,
    summary: "List the watches, each with its state",
    query: pageQuery,
    result: pageOf(watchSchema),
    handle: ({ ctx, query }) => listWatches(ctx, query),
  }),
  defineRoute({
    method: "POST",
    path: "/api/watches",
    role: "admin",
    tag,
    summary: "Add a watch, which speaks up when an event fails to come",
    body: newWatchSchema,
    status: 201,
    result: watchSchema,
    handle: async ({ ctx, actor, body }) => getWatch(ctx, await createWatch(ctx, actor, body)),
  }),
  defineRoute({
    method: "GET",
    path: "/api/watches/proposal",
    role: "viewer",
    tag,
    summary: "Propose a watch's period from the events that have come in",
    query: proposalQuery,
    result: proposalSchema,
    handle: ({ ctx, query }) => proposeWatch(ctx, query),
  }),
  defineRoute({
    method: "GET",
    path: "/api/watches/{id}",
    role: "viewer",
    tag,
    summary: "Read a watch",
    params,
    result: watchSchema,
    handle: ({ ctx, params }) => getWatch(ctx, params.id),
  }),
  defineRoute({
    method: "PATCH",
    path: "/api/watches/{id}",
    role: "admin",
    tag,
    summary: "Change a watch; null takes a member away",
    params,
    body: watchPatchSchema,
    result: watchSchema,
    handle: async ({ ctx, actor, params, body }) => getWatch(ctx, await patchWatch(ctx, actor, params.id, body)),
  }),
  defineRoute({
    method: "DELETE",
    path: "/api/watches/{id}",
    role: "admin",
    tag,
    summary: "Delete a watch",
    params,
    status: 204,
    handle: ({ ctx, actor, params }) => deleteWatch(ctx, actor, params.id),
  }),
];
