import { numberCursor, pageOf, pageQuery } from "@/lib/base/paging";
import * as mutes from "@/lib/controls/mutes";
import { acknowledgeProblem, closeProblem } from "@/lib/controls/problems";
import { readOverview } from "@/lib/health/problems/overview";
import { getProblem, listProblemEvents, listProblems } from "@/lib/health/problems/read";
import { overviewSchema, problemEventSchema, problemQuery, problemViewSchema } from "@/lib/health/problems/schemas";
import { route } from "../route";

export const problemRoutes = [
  route("GET /api/problems", {
    role: "viewer",
    summary: "List the open problems, worst first, or the closed ones",
    query: problemQuery,
    result: pageOf(problemViewSchema),
    handle: ({ ctx, actor, query }) => listProblems(ctx, actor, query),
  }),
  route("GET /api/problems/overview", {
    role: "viewer",
    summary: "Sum up the open problems in a few rows, as Health does",
    result: overviewSchema,
    handle: ({ ctx, actor }) => readOverview(ctx, actor),
  }),
  route("GET /api/problems/{id}", {
    role: "viewer",
    summary: "Read a problem",
    result: problemViewSchema,
    handle: ({ ctx, actor, params }) => getProblem(ctx, actor, params.id),
  }),
  route("GET /api/problems/{id}/events", {
    role: "viewer",
    summary: "List a problem's events that are still kept",
    query: pageQuery.extend({ cursor: numberCursor }),
    result: pageOf(problemEventSchema),
    handle: ({ ctx, actor, params, query }) => listProblemEvents(ctx, actor, params.id, query),
  }),
  route("POST /api/problems/{id}/acknowledge", {
    role: "operator",
    summary: "Say that you know: reminders stop, and for a day so do further reports",
    result: problemViewSchema,
    async handle({ ctx, actor, params }) {
      await acknowledgeProblem(ctx, actor, params.id);
      return getProblem(ctx, actor, params.id);
    },
  }),
  route("POST /api/problems/{id}/close", {
    role: "operator",
    summary: "Close a problem by hand, which tells nobody",
    description: "409 for one of Tierhook's own.",
    result: problemViewSchema,
    async handle({ ctx, actor, params }) {
      await closeProblem(ctx, actor, params.id);
      return getProblem(ctx, actor, params.id);
    },
  }),
  route("GET /api/mutes", {
    role: "viewer",
    summary: "List the mutes that last now, all on one page",
    result: pageOf(mutes.muteSchema),
    handle: async ({ ctx, actor }) => ({ items: await mutes.listMutes(ctx, actor), next_cursor: null }),
  }),
  route("GET /api/mutes/matches", {
    role: "operator",
    summary: "Say which open problems a mute would match",
    query: mutes.muteTermsSchema,
    result: mutes.muteMatchesSchema,
    handle: ({ ctx, actor, query }) => mutes.matchesOfMute(ctx, actor, query),
  }),
  route("POST /api/mutes", {
    role: "operator",
    summary: "For a time, tell people nothing that matches",
    body: mutes.newMuteSchema,
    status: 201,
    result: mutes.muteSchema,
    handle: ({ ctx, actor, body }) => mutes.createMute(ctx, actor, body),
  }),
  route("DELETE /api/mutes/{id}", {
    role: "operator",
    summary: "Lift a mute, so that people are told what is still open",
    handle: ({ ctx, actor, params }) => mutes.liftMute(ctx, actor, params.id),
  }),
];
