import { pageOf, pageQuery } from "@/lib/base/paging";
import { diffOfEdit } from "@/lib/config-edit/change";
import { diffSchema } from "@/lib/config-edit/diff";
import {
  createAccount,
  createPair,
  deleteScope,
  newAccountSchema,
  newPairSchema,
  pairPatchSchema,
  patchPair,
} from "@/lib/config-edit/records";
import { accountSchema, getPair, listAccounts, listPairs, pairSchema } from "@/lib/config-edit/tree";
import { accountScope, pairScope, scopeSchema } from "@/lib/events/scope";
import { defineRoute } from "../../route";
import { accountQuery, dependantsQuery, pairParams, tag } from "./inputs";

export const recordRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/accounts",
    role: "viewer",
    tag,
    summary: "List the accounts",
    query: pageQuery,
    result: pageOf(accountSchema),
    handle: ({ ctx, query }) => listAccounts(ctx, query),
  }),
  defineRoute({
    method: "POST",
    path: "/api/accounts",
    role: "admin",
    tag,
    summary: "Add an account, or adopt one that an event named",
    body: newAccountSchema,
    status: 201,
    result: accountSchema,
    handle: ({ ctx, actor, body }) => createAccount(ctx, actor, body),
  }),
  defineRoute({
    method: "DELETE",
    path: "/api/accounts",
    role: "admin",
    tag,
    summary: "Delete an account and its own targets",
    query: accountQuery.extend(dependantsQuery.shape),
    status: 204,
    async handle({ ctx, actor, query }) {
      await deleteScope(ctx, actor, accountScope(query), { removeDependants: query.remove_dependants });
    },
  }),
  defineRoute({
    method: "GET",
    path: "/api/pairs",
    role: "viewer",
    tag,
    summary: "List the pairs",
    query: pageQuery,
    result: pageOf(pairSchema),
    handle: ({ ctx, query }) => listPairs(ctx, query),
  }),
  defineRoute({
    method: "POST",
    path: "/api/pairs",
    role: "admin",
    tag,
    summary: "Add a pair, or adopt one that an event named",
    body: newPairSchema,
    status: 201,
    result: pairSchema,
    handle: ({ ctx, actor, body }) => createPair(ctx, actor, body),
  }),
  defineRoute({
    method: "GET",
    path: "/api/pairs/{uid}",
    role: "viewer",
    tag,
    summary: "Read a pair",
    params: pairParams,
    result: pairSchema,
    handle: ({ ctx, params }) => getPair(ctx, params.uid),
  }),
  defineRoute({
    method: "PATCH",
    path: "/api/pairs/{uid}",
    role: "admin",
    tag,
    summary: "Change a pair's label, account or folders",
    params: pairParams,
    query: dependantsQuery,
    body: pairPatchSchema,
    result: pairSchema,
    handle: ({ ctx, actor, params, query, body }) =>
      patchPair(ctx, actor, params.uid, body, { removeDependants: query.remove_dependants }),
  }),
  defineRoute({
    method: "DELETE",
    path: "/api/pairs/{uid}",
    role: "admin",
    tag,
    summary: "Delete a pair and its own targets",
    params: pairParams,
    status: 204,
    async handle({ ctx, actor, params }) {
      await deleteScope(ctx, actor, pairScope(params.uid));
    },
  }),
  defineRoute({
    method: "GET",
    path: "/api/scopes/deletion",
    role: "admin",
    tag,
    summary: "Read what deleting an account or a pair would change for its later events and its backlog",
    query: dependantsQuery.extend({ scope: scopeSchema }),
    result: diffSchema,
    async handle({ ctx, actor, query: { scope, remove_dependants: removeDependants } }) {
      return diffOfEdit(ctx, await deleteScope(ctx, actor, scope, { dryRun: true, removeDependants }));
    },
  }),
];
