import { z } from "zod";
import { pageOf, pageQuery } from "@/lib/base/paging";
import { diffOfEdit, diffSchema } from "@/lib/config-edit/diff";
import { deleteNamed, rotateSource, saveNamed } from "@/lib/config-edit/edit-named";
import { newSourceSchema, SOURCES, sourcePatchSchema } from "@/lib/config-edit/sources";
import { getSource, listSources, sourceDetailSchema, sourceSchema } from "@/lib/health/sources";
import { describeKinds, sourceKindSchema } from "@/lib/sources/catalogue";
import { route } from "../route";

const params = z.object({ id: z.string().max(64).describe("The source's id, or its name.") });

export const sourceRoutes = [
  route("GET /api/source-kinds", {
    role: "viewer",
    summary: "List the kinds of source, with what to paste where in each sender",
    result: pageOf(sourceKindSchema),
    handle: async () => ({ items: describeKinds(), next_cursor: null }),
  }),
  route("GET /api/sources", {
    role: "viewer",
    summary: "List the sources, with what each has sent",
    query: pageQuery,
    result: pageOf(sourceSchema),
    handle: ({ ctx, actor, query }) => listSources(ctx, actor.role, query),
  }),
  route("POST /api/sources", {
    role: "admin",
    summary: "Give a sender an address of its own",
    description: "`**` and `<name>.*` cover its events. With `cron` or `every_seconds`, a `ping` source is a job.",
    body: newSourceSchema,
    status: 201,
    result: sourceDetailSchema,
    handle: async ({ ctx, actor, body }) => getSource(ctx, actor.role, await saveNamed(ctx, actor, SOURCES, body)),
  }),
  route("GET /api/sources/{id}", {
    role: "viewer",
    summary: "Read a source, with its newest event as a message",
    params,
    result: sourceDetailSchema,
    handle: ({ ctx, actor, params }) => getSource(ctx, actor.role, params.id),
  }),
  route("PATCH /api/sources/{id}", {
    role: "admin",
    summary: "Change a source",
    description:
      "A new name changes its events' types. Patterns and conditions follow it. `cron` and `every_seconds` both `null` delete a job's watch.",
    params,
    body: sourcePatchSchema,
    result: sourceDetailSchema,
    handle: async ({ ctx, actor, params, body }) =>
      getSource(ctx, actor.role, await saveNamed(ctx, actor, SOURCES, body, params.id)),
  }),
  route("POST /api/sources/{id}/rotate", {
    role: "admin",
    summary: "Give a source a new address; the old one works for 24 hours more",
    params,
    query: z.object({ at_once: z.stringbool().optional().describe("End every old address now, as after a leak.") }),
    result: sourceDetailSchema,
    handle: async ({ ctx, actor, params, query }) =>
      getSource(ctx, actor.role, await rotateSource(ctx, actor, params.id, query.at_once)),
  }),
  route("DELETE /api/sources/{id}", {
    role: "admin",
    summary: "Delete a source, its patterns and the watches on it alone; its events stay",
    params,
    handle: async ({ ctx, actor, params }) => void (await deleteNamed(ctx, actor, SOURCES, params.id)),
  }),
  route("GET /api/sources/{id}/deletion", {
    role: "admin",
    summary: "Read what deleting a source would change for the targets and their backlog",
    params,
    result: diffSchema,
    handle: async ({ ctx, actor, params }) => diffOfEdit(ctx, await deleteNamed(ctx, actor, SOURCES, params.id, true)),
  }),
];
