import { z } from "zod";
import { filterText, numberCursor, pageOf, pageQuery } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { type BlockView, blockSchema } from "@/lib/config/fields";
import {
  explainScope,
  explanationSchema,
  inheritedSchema,
  inheritedView,
  resolvedSchema,
  resolvedView,
} from "@/lib/config/views";
import { readBlock, type SavedBlock, saveBlock, savedBlockSchema } from "@/lib/config-edit/blocks";
import { type Tagged, type WriteOptions, writeQuery } from "@/lib/config-edit/change";
import { type Diff, diffOfEdit, diffSchema } from "@/lib/config-edit/diff";
import {
  addEventType,
  eventTypeSchema,
  listEventTypes,
  newEventTypeSchema,
  removeEventType,
} from "@/lib/config-edit/event-types";
import { releaseManaged } from "@/lib/config-edit/managed";
import {
  createAccount,
  createPair,
  deleteScope,
  newAccountSchema,
  newPairSchema,
  pairPatchSchema,
  patchPair,
} from "@/lib/config-edit/records";
import { exportToml } from "@/lib/config-edit/toml/export";
import { importResultSchema, importToml } from "@/lib/config-edit/toml/import";
import {
  accountSchema,
  accountView,
  pageOfRecords,
  pairSchema,
  pairView,
  scopeTree,
  treeSchema,
} from "@/lib/config-edit/tree";
import { scopeSchema } from "@/lib/events/schemas";
import { accountScope, pairScope, type Scope } from "@/lib/events/scope";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { coverageQuerySchema, coverageSchema, readCoverage, readStanding } from "@/lib/health/coverage";
import { currentConfiguration } from "@/lib/routing/current";
import { type Call, route } from "../route";

const accountQuery = z.object({ provider: z.string().max(256), email: z.string().min(1).max(512) });
const pairParams = z.object({ uid: z.string().max(512) });
const recordsQuery = pageQuery.extend({ cursor: numberCursor });
const scopeQuery = z.object({ scope: scopeSchema.default("global") });
export const dependantsQuery = writeQuery.pick({ remove_dependants: true });

export function writeOptions(query: WriteOptions, headers: Headers): WriteOptions {
  const reachedAt = headers.get("x-forwarded-host") ?? headers.get("host");
  return { ...query, ifMatch: headers.get("if-match"), reachedAt };
}

export function withEtag<Result>(responseHeaders: Headers, { result, etag }: Tagged<Result>): Result {
  if (etag) responseHeaders.set("etag", etag);
  return result;
}

const reading = { role: "viewer", result: blockSchema } as const;
const writing = {
  role: "admin",
  body: blockSchema,
  checksBody: true,
  takesIfMatch: true,
  result: z.union([savedBlockSchema, diffSchema]),
} as const;

async function read(call: Call<Actor, unknown, unknown, unknown>, scope: Scope): Promise<BlockView> {
  return withEtag(call.responseHeaders, await readBlock(call.ctx, call.actor, scope));
}

async function write(call: Call<Actor, unknown, WriteOptions, unknown>, scope: Scope): Promise<SavedBlock | Diff> {
  const options = writeOptions(call.query, call.headers);
  return withEtag(call.responseHeaders, await saveBlock(call.ctx, call.actor, scope, call.body, options));
}

const TOML = "application/toml";

export const configRoutes = [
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
  route("GET /api/webhooks", {
    ...reading,
    summary: "Read the global block",
    handle: (call) => read(call, "global"),
  }),
  route("PUT /api/webhooks", {
    ...writing,
    summary: "Replace the global block",
    query: writeQuery,
    handle: (call) => write(call, "global"),
  }),
  route("GET /api/accounts/webhooks", {
    ...reading,
    summary: "Read an account's block",
    query: accountQuery,
    handle: (call) => read(call, accountScope(call.query)),
  }),
  route("PUT /api/accounts/webhooks", {
    ...writing,
    summary: "Replace an account's block",
    query: accountQuery.extend(writeQuery.shape),
    handle: (call) => write(call, accountScope(call.query)),
  }),
  route("GET /api/pairs/{uid}/webhooks", {
    ...reading,
    summary: "Read a pair's block",
    params: pairParams,
    handle: (call) => read(call, pairScope(call.params.uid)),
  }),
  route("PUT /api/pairs/{uid}/webhooks", {
    ...writing,
    summary: "Replace a pair's block",
    params: pairParams,
    query: writeQuery,
    handle: (call) => write(call, pairScope(call.params.uid)),
  }),
  route("GET /api/scopes", {
    role: "viewer",
    summary: "Read every scope at once, and the state of the managed file",
    result: treeSchema,
    handle: ({ ctx, actor }) => scopeTree(ctx, actor),
  }),
  route("GET /api/webhooks/resolved", {
    role: "viewer",
    summary: "Read what fires in a scope",
    query: scopeQuery,
    result: resolvedSchema,
    handle: async ({ ctx, actor, query }) => resolvedView(await readStanding(ctx), query.scope, actor.role),
  }),
  route("GET /api/pairs/{uid}/webhooks/resolved", {
    role: "viewer",
    summary: "Read what fires for a pair",
    params: pairParams,
    result: resolvedSchema,
    handle: async ({ ctx, actor, params }) => resolvedView(await readStanding(ctx), pairScope(params.uid), actor.role),
  }),
  route("GET /api/webhooks/inherited", {
    role: "viewer",
    summary: "Read what a scope inherits, leaving its own block aside",
    query: scopeQuery,
    result: inheritedSchema,
    handle: async ({ ctx, actor, query }) => inheritedView(await currentConfiguration(ctx), query.scope, actor.role),
  }),
  route("GET /api/webhooks/explain", {
    role: "viewer",
    summary: "Read what each level does to each target, and who would get an event",
    query: scopeQuery.extend({
      event: z.string().max(256).optional().describe("An event type."),
      level: z.enum(EVENT_LEVELS).optional().describe("The level that the event would state."),
    }),
    result: explanationSchema,
    handle: async ({ ctx, actor, query: { scope, event, level } }) =>
      explainScope(await readStanding(ctx), scope, actor.role, event ? { type: event, level } : undefined),
  }),
  route("GET /api/webhooks/coverage", {
    role: "viewer",
    summary: "Read every pair against every target, and where nobody would hear of a blocked deletion",
    query: coverageQuerySchema,
    result: coverageSchema,
    handle: ({ ctx, query }) => readCoverage(ctx, query),
  }),
  route("GET /api/config", {
    role: "admin",
    summary: "Export the configuration as TOML, without its secrets",
    result: z.string(),
    resultType: TOML,
    handle: async ({ ctx, responseHeaders }) => withEtag(responseHeaders, await exportToml(ctx)),
  }),
  route("PUT /api/config", {
    role: "admin",
    summary: "Import TOML, replacing the levels that have a webhooks table in it",
    query: writeQuery,
    body: z.string(),
    bodyType: TOML,
    takesIfMatch: true,
    result: importResultSchema,
    handle: ({ ctx, actor, query, body, headers }) => importToml(ctx, actor, body, writeOptions(query, headers)),
  }),
  route("POST /api/config/release", {
    role: "admin",
    summary: "Release the levels that TIERHOOK_CONFIG_FILE manages; they keep their blocks",
    description: "A process that still has the setting takes them again when it next reads its file.",
    result: z.object({ released: z.array(z.string()) }),
    handle: ({ ctx, actor }) => releaseManaged(ctx, actor),
  }),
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
