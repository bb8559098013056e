// Adding, changing and deleting an account or a pair.

import { randomUUID } from "node:crypto";
import { v5 as uuidV5 } from "uuid";
import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { invalid, TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { anyText, line } from "@/lib/base/text";
import { type Configuration, type Pair, requirePair, requireScope } from "@/lib/config/configuration";
import { withBlocks, withComparisons } from "@/lib/config/edits";
import { type AccountRef, accountScope, pairScope, type Scope } from "@/lib/events/scope";
import { changeConfiguration, refuseIfManaged, type WriteOptions } from "./change";
import type { Edit } from "./review";
import { type AccountView, accountView, type PairView, pairSchema, pairView } from "./tree";

/** The sync daemon's, so that both give a pair the same uid. */
const PAIR_NAMESPACE = "8d099a26-8624-5958-bc98-dcb380460738";

export const providerSchema = line(128).regex(/^[^:]*$/, "Leave out the colon.");

export const newAccountSchema = z.strictObject({
  provider: providerSchema.min(1).describe("Such as `gdrive` or `nextcloud`."),
  email: line(320).trim().min(1).describe("Its letter case does not matter."),
});

const path = anyText(4096);

const pairFields = z.strictObject({
  label: line(4096).optional(),
  provider: providerSchema.optional(),
  account_id: line(320).optional().describe("The account's email. Empty for a pair without one."),
  local_path: path.optional(),
  remote_folder_id: path.optional(),
});
export type PairPatch = z.output<typeof pairFields>;

export const newPairSchema = pairFields.extend({
  uid: line(512)
    .min(1)
    .optional()
    .describe(
      "What its events carry as `scope.pair_id`. If absent, the one that the daemon derives; without a `local_path`, a random one.",
    ),
});

/** A pair may be sent back as it was read. */
export const pairPatchSchema = z
  .strictObject({ ...pairSchema.partial().shape, ...pairFields.shape })
  .describe("Only `label`, `provider`, `account_id`, `local_path` and `remote_folder_id` can change.");

/** The daemon's values for what a pair leaves out. */
export const PAIR_DEFAULTS = { provider: "gdrive", account_id: "", local_path: "", remote_folder_id: "root" };

/** An account that ingest discovered is adopted. */
export async function createAccount(ctx: Context, actor: Actor, ref: AccountRef): Promise<AccountView> {
  const scope = accountScope(ref);
  const account = { ...ref, seq: 0, discovered: false };
  const { after } = await changeConfiguration(ctx, actor, {
    action: "account.create",
    subject: scope,
    plan(configuration) {
      requireEmail(configuration, "email", ref.email);
      if (configuration.accounts.get(scope)?.discovered === false) {
        throw new TierhookError("already_exists", `The ${ref.provider} account ${ref.email} exists already.`);
      }
      return { after: { ...configuration, accounts: new Map(configuration.accounts).set(scope, account) } };
    },
  });
  return accountView(after, account);
}

/** A provider may call an account something else, so one that an event or a file has named is always taken. */
function requireEmail({ accounts }: Configuration, path: string, email: string): void {
  if (/^[^\s@]+@[^\s@][^\s]*$/.test(email)) return;
  if ([...accounts.values()].some((known) => known.email.toLowerCase() === email.toLowerCase())) return;
  throw invalid([{ path, message: "Write the account's email, such as work@example.com." }]);
}

/** A pair that ingest discovered is adopted, and keeps the fields that are not given. */
export async function createPair(ctx: Context, actor: Actor, input: PairPatch & { uid?: string }): Promise<PairView> {
  if (![input.uid, input.label, input.local_path].some((text) => text?.trim())) {
    throw invalid([{ path: "local_path", message: "Give the pair its local folder, its id or a label." }]);
  }
  // Every pair of the daemon has a local folder. One without is another producer's.
  const { uid = input.local_path ? derivedUid(input) : randomUUID(), ...fields } = input;
  const { after } = await changeConfiguration(ctx, actor, {
    action: "pair.create",
    subject: pairScope(uid),
    plan(configuration) {
      const known = configuration.pairs.get(uid);
      if (known?.discovered === false) throw new TierhookError("already_exists", `The pair ${uid} exists already.`);
      return { after: withPair(configuration, uid, fields) };
    },
  });
  return pairView(after, uid);
}

export async function patchPair(
  ctx: Context,
  actor: Actor,
  uid: string,
  patch: z.output<typeof pairPatchSchema>,
  options: WriteOptions,
): Promise<PairView> {
  if (patch.uid !== undefined && patch.uid !== uid) {
    throw invalid([{ path: "uid", message: "A uid cannot change. Add a pair with the new uid instead." }]);
  }
  const fields = z.object(pairFields.shape).parse(patch);
  const { after } = await changeConfiguration(ctx, actor, {
    ...options,
    action: "pair.edit",
    subject: pairScope(uid),
    plan(configuration) {
      const known = requirePair(configuration, uid);
      refuseIfManaged(configuration, pairScope(uid));
      // While another pair has the old label, a condition may mean that one.
      const isShared = [...configuration.pairs.values()].some(
        (other) => other !== known && other.label === known.label,
      );
      const relabelled = (variable: string, text: string): string =>
        variable === "scope.pair_label" && text && text === known.label && !isShared ? fields.label || text : text;
      return { after: withComparisons(withPair(configuration, uid, fields), relabelled) };
    },
  });
  return pairView(after, uid);
}

/** Deletes an account or a pair, with its block. An account's pairs stay, and resolve without it. */
export async function deleteScope(ctx: Context, actor: Actor, scope: Scope, options: WriteOptions = {}): Promise<Edit> {
  if (scope === "global") throw invalid([{ path: "scope", message: "Only an account or a pair can be deleted." }]);
  return changeConfiguration(ctx, actor, {
    ...options,
    action: scope.startsWith("pair:") ? "pair.delete" : "account.delete",
    subject: scope,
    plan(configuration) {
      requireScope(configuration, scope);
      const accounts = new Map([...configuration.accounts].filter(([other]) => other !== scope));
      const pairs = new Map([...configuration.pairs].filter(([uid]) => pairScope(uid) !== scope));
      return { after: withBlocks({ ...configuration, accounts, pairs }, [[scope, {}]]) };
    },
  });
}

/** The uid that the sync daemon gives a pair which has none. */
export function derivedUid(fields: PairPatch): string {
  const { provider, account_id, local_path, remote_folder_id } = { ...PAIR_DEFAULTS, ...fields };
  return uuidV5([provider, account_id, local_path, remote_folder_id].join("|"), PAIR_NAMESPACE);
}

/** The record once a person has had their say, which also answers any mismatch that an event raised. */
export function editedPair(uid: string, known: Pair | undefined, fields: PairPatch): Pair {
  const pair = { uid, seq: 0, label: "", ...PAIR_DEFAULTS, ...known, ...fields, discovered: false, seen_under: null };
  if (pair.account_id && !pair.provider && fields.provider === undefined) pair.provider = PAIR_DEFAULTS.provider;
  return pair;
}

function withPair(configuration: Configuration, uid: string, fields: PairPatch): Configuration {
  const { account_id } = fields;
  const known = configuration.pairs.get(uid);
  if (account_id && account_id !== known?.account_id) requireEmail(configuration, "account_id", account_id);
  return { ...configuration, pairs: new Map(configuration.pairs).set(uid, editedPair(uid, known, fields)) };
}
