import { z } from "zod";
import type { Actor } from "@/lib/base/roles";
import { type BlockView, blockSchema } from "@/lib/config/fields";
import { readBlock, type SavedBlock, saveBlock, savedBlockSchema } from "@/lib/config-edit/blocks";
import { type WriteOptions, writeQuery } from "@/lib/config-edit/change";
import { type Diff, diffSchema } from "@/lib/config-edit/diff";
import { releaseManaged } from "@/lib/config-edit/managed";
import { exportToml } from "@/lib/config-edit/toml/export";
import { importResultSchema, importToml } from "@/lib/config-edit/toml/import";
import { accountScope, pairScope, type Scope } from "@/lib/events/scope";
import { type Call, route } from "../../route";
import { accountQuery, pairParams, withEtag, writeOptions } from "./inputs";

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

export const blockRoutes = [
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
];

const TOML = "application/toml";

export const fileRoutes = [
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
];
