import { z } from "zod";
import { filterText, numberCursor, pageOf, pageQuery } from "@/lib/base/paging";
import { diffOfEdit, diffSchema } from "@/lib/config-edit/diff";
import {
  addEventType,
  eventTypeSchema,
  listEventTypes,
  newEventTypeSchema,
  removeEventType,
} from "@/lib/config-edit/event-types";
import {
  createAccount,
  createPair,
  deleteScope,
  newAccountSchema,
  newPairSchema,
  pairPatchSchema,
  patchPair,
} from "@/lib/config-edit/records";
import { accountSchema, accountView, pageOfRecords, pairSchema, pairView } from "@/lib/config-edit/tree";
import { accountScope, pairScope, scopeSchema } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { route } from "../../route";
import { accountQuery, dependantsQuery, pairParams } from "./inputs";

const recordsQuery = pageQuery.extend({ cursor: numberCursor });

export const recordRoutes = [
  route("GET /api/accounts", {
    role: "viewer",
    summary: "List the accounts",
    query: recordsQuery,
    result: pageOf(accountSchema),
    async handle({ ctx, query }) {
      const configuration = await currentConfiguration(ctx);
      return pageOfRecords(configuration.accounts, query, (account) => accountView(configuration, account));
    },
  }),
  route("POST /api/accounts", {
    role: "admin",
    summary: "Add an account, or adopt one that an event named",
    body: newAccountSchema,
    status: 201,
    result: accountSchema,
    handle: ({ ctx, actor, body }) => createAccount(ctx, actor, body),
  }),
  route("DELETE /api/accounts", {
    role: "admin",
    summary: "Delete an account and its own targets",
    query: accountQuery.extend(dependantsQuery.shape),
    handle: async ({ ctx, actor, query }) => void (await deleteScope(ctx, actor, accountScope(query), query)),
  }),
  route("GET /api/pairs", {
    role: "viewer",
    summary: "List the pairs",
    query: recordsQuery,
    result: pageOf(pairSchema),
    async handle({ ctx, query }) {
      const configuration = await currentConfiguration(ctx);
      return pageOfRecords(configuration.pairs, query, ({ uid }) => pairView(configuration, uid));
    },
  }),
  route("POST /api/pairs", {
    role: "admin",
    summary: "Add a pair, or adopt one that an event named",
    body: newPairSchema,
    status: 201,
    result: pairSchema,
    handle: ({ ctx, actor, body }) => createPair(ctx, actor, body),
  }),
  route("GET /api/pairs/{uid}", {
    role: "viewer",
    summary: "Read a pair",
    params: pairParams,
    result: pairSchema,
    handle: async ({ ctx, params }) => pairView(await currentConfiguration(ctx), params.uid),
  }),
  route("PATCH /api/pairs/{uid}", {
    role: "admin",
    summary: "Change a pair's label, account or folders",
    params: pairParams,
    query: dependantsQuery,
    body: pairPatchSchema,
    result: pairSchema,
    handle: ({ ctx, actor, params, query, body }) => patchPair(ctx, actor, params.uid, body, query),
  }),
  route("DELETE /api/pairs/{uid}", {
    role: "admin",
    summary: "Delete a pair and its own targets",
    params: pairParams,
    handle: async ({ ctx, actor, params }) => void (await deleteScope(ctx, actor, pairScope(params.uid))),
  }),
  route("GET /api/scopes/deletion", {
    role: "admin",
    summary: "Read what deleting an account or a pair would change for its later events and its backlog",
    query: dependantsQuery.extend({ scope: scopeSchema }),
    result: diffSchema,
    handle: async ({ ctx, actor, query }) =>
      diffOfEdit(ctx, await deleteScope(ctx, actor, query.scope, { ...query, dry_run: true })),
  }),
];

export const eventTypeRoutes = [
  route("GET /api/event-types", {
    role: "viewer",
    summary: "List the known event types, with their schemas and examples",
    query: pageQuery,
    result: pageOf(eventTypeSchema),
    handle: ({ ctx, query }) => listEventTypes(ctx, query),
  }),
  route("POST /api/event-types", {
    role: "admin",
    summary: "Add an event type, so that targets can name it before its first event",
    body: newEventTypeSchema,
    status: 201,
    result: eventTypeSchema,
    handle: ({ ctx, actor, body }) => addEventType(ctx, actor, body),
  }),
  route("DELETE /api/event-types/{type}", {
    role: "admin",
    summary: "Remove an event type that no target names; its events stay",
    params: z.object({ type: filterText }),
    handle: ({ ctx, actor, params }) => removeEventType(ctx, actor, params.type),
  }),
];
