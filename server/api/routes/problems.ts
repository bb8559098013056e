import { z } from "zod";
import { numberCursor, pageOf, pageQuery } from "@/lib/base/paging";
import * as mutes from "@/lib/controls/mutes";
import { acknowledgeProblem, closeProblem } from "@/lib/controls/problems";
import { readOverview } from "@/lib/health/problems/overview";
import { getProblem, listProblemEvents, listProblems } from "@/lib/health/problems/read";
import { overviewSchema, problemEventSchema, problemQuery, problemViewSchema } from "@/lib/health/problems/schemas";
import { defineRoute } from "../route";

const tag = "Problems";
const params = z.object({ id: z.string().max(64) });

export const problemsRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/problems",
    role: "viewer",
    tag,
    summary: "List the open problems, worst first, or the closed ones",
    query: problemQuery,
    result: pageOf(problemViewSchema),
    handle: ({ ctx, actor, query }) => listProblems(ctx, actor, query),
  }),
  defineRoute({
    method: "GET",
    path: "/api/problems/overview",
    role: "viewer",
    tag,
    summary: "Sum up the open problems in a few rows, as Health does",
    result: overviewSchema,
    handle: ({ ctx, actor }) => readOverview(ctx, actor),
  }),
  defineRoute({
    method: "GET",
    path: "/api/problems/{id}",
    role: "viewer",
    tag,
    summary: "Read a problem",
    params,
    result: problemViewSchema,
    handle: ({ ctx, actor, params }) => getProblem(ctx, actor, params.id),
  }),
  defineRoute({
    method: "GET",
    path: "/api/problems/{id}/events",
    role: "viewer",
    tag,
    summary: "List a problem's events that are still kept",
    params,
    query: pageQuery.extend({ cursor: numberCursor }),
    result: pageOf(problemEventSchema),
    handle: ({ ctx, actor, params, query }) => listProblemEvents(ctx, actor, params.id, query),
  }),
  defineRoute({
    method: "POST",
    path: "/api/problems/{id}/acknowledge",
    role: "operator",
    tag,
    summary: "Say that you know: reminders stop, and for a day so do further reports",
    params,
    result: problemViewSchema,
    async handle({ ctx, actor, params }) {
      await acknowledgeProblem(ctx, actor, params.id);
      return getProblem(ctx, actor, params.id);
    },
  }),
  defineRoute({
    method: "POST",
    path: "/api/problems/{id}/close",
    role: "operator",
    tag,
    summary: "Close a problem by hand, which tells nobody",
    description: "409 for one of Tierhook's own.",
    params,
    result: problemViewSchema,
    async handle({ ctx, actor, params }) {
      await closeProblem(ctx, actor, params.id);
      return getProblem(ctx, actor, params.id);
    },
  }),
  defineRoute({
    method: "GET",
    path: "/api/mutes",
    role: "viewer",
    tag,
    summary: "List the mutes that last now, all on one page",
    result: pageOf(mutes.muteSchema),
    handle: async ({ ctx, actor }) => ({ items: await mutes.listMutes(ctx, actor), next_cursor: null }),
  }),
  defineRoute({
    method: "GET",
    path: "/api/mutes/matches",
    role: "operator",
    tag,
    summary: "Say which open problems a mute would match",
    query: mutes.muteTermsSchema,
    result: mutes.muteMatchesSchema,
    handle: ({ ctx, actor, query }) => mutes.matchesOfMute(ctx, actor, query),
  }),
  defineRoute({
    method: "POST",
    path: "/api/mutes",
    role: "operator",
    tag,
    summary: "For a time, tell people nothing that matches",
    body: mutes.newMuteSchema,
    status: 201,
    result: mutes.muteSchema,
    handle: ({ ctx, actor, body }) => mutes.createMute(ctx, actor, body),
  }),
  defineRoute({
    method: "DELETE",
    path: "/api/mutes/{id}",
    role: "operator",
    tag,
    summary: "Lift a mute, so that people are told what is still open",
    params,
    status: 204,
    handle: ({ ctx, actor, params }) => mutes.liftMute(ctx, actor, params.id),
  }),
];
