import { z } from "zod";
import type { Actor } from "@/lib/base/roles";
import { type BlockView, blockSchema } from "@/lib/config/fields";
import { readBlock, type SavedBlock, saveBlock, savedBlockSchema } from "@/lib/config-edit/blocks";
import { type Diff, diffSchema } from "@/lib/config-edit/diff";
import { accountScope, pairScope, type Scope } from "@/lib/events/scope";
import { type Call, defineRoute } from "../../route";
import { accountQuery, pairParams, tag, writeOptions, writeQuery } from "./inputs";

const reading = { method: "GET", role: "viewer", tag, result: blockSchema } as const;
const writing = {
  method: "PUT",
  role: "admin",
  tag,
  body: blockSchema,
  checksBody: true,
  takesIfMatch: true,
  result: z.union([savedBlockSchema, diffSchema]),
} as const;

async function read(call: Call<Actor, unknown, unknown, unknown>, scope: Scope): Promise<BlockView> {
  const { block, etag } = await readBlock(call.ctx, call.actor, scope);
  call.responseHeaders.set("etag", etag);
  return block;
}

async function write(
  { ctx, actor, query, body, headers, responseHeaders }: Call<Actor, unknown, z.output<typeof writeQuery>, unknown>,
  scope: Scope,
): Promise<SavedBlock | Diff> {
  const { result, etag } = await saveBlock(ctx, actor, scope, body, writeOptions(query, headers));
  responseHeaders.set("etag", etag);
  return result;
}

export const blockRoutes = [
  defineRoute({
    ...reading,
    path: "/api/webhooks",
    summary: "Read the global block",
    handle: (call) => read(call, "global"),
  }),
  defineRoute({
    ...writing,
    path: "/api/webhooks",
    summary: "Replace the global block",
    query: writeQuery,
    handle: (call) => write(call, "global"),
  }),
  defineRoute({
    ...reading,
    path: "/api/accounts/webhooks",
    summary: "Read an account's block",
    query: accountQuery,
    handle: (call) => read(call, accountScope(call.query)),
  }),
  defineRoute({
    ...writing,
    path: "/api/accounts/webhooks",
    summary: "Replace an account's block",
    query: accountQuery.extend(writeQuery.shape),
    handle: (call) => write(call, accountScope(call.query)),
  }),
  defineRoute({
    ...reading,
    path: "/api/pairs/{uid}/webhooks",
    summary: "Read a pair's block",
    params: pairParams,
    handle: (call) => read(call, pairScope(call.params.uid)),
  }),
  defineRoute({
    ...writing,
    path: "/api/pairs/{uid}/webhooks",
    summary: "Replace a pair's block",
    params: pairParams,
    query: writeQuery,
    handle: (call) => write(call, pairScope(call.params.uid)),
  }),
];
