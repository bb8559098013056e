import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { v5 as uuidV5 } from "uuid";
import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { invalid, notFound, TierhookError } from "@/lib/base/errors";
import type { Page, PageQuery } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { anyText, line } from "@/lib/base/text";
import type { Configuration, Pair } from "@/lib/config/configuration";
import { withComparisons } from "@/lib/config/edits";
import { placeOf } from "@/lib/config/place";
import { accountScope, pairScope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { providerSchema, requireEmail } from "./accounts";
import { changeConfiguration, refuseIfManaged, type WriteOptions } from "./change";
import { levelShape, levelSummary, pageOfRecords } from "./listing";

/** The sync daemon's, so that both give a pair the same uid. */
const PAIR_NAMESPACE = "8d099a26-8624-5958-bc98-dcb380460738";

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

export const pairSchema = z
  .object({
    uid: z.string(),
    label: z.string(),
    provider: z.string(),
    account_id: z.string(),
    local_path: z.string(),
    remote_folder_id: z.string(),
    discovered: z.boolean(),
    account_scope: z.string().nullable().describe("The account that it resolves under."),
    ...levelShape,
  })
  .meta({ id: "Pair" });
export type PairView = z.output<typeof pairSchema>;

/** A pair may be sent back as it was read. */
export const pairPatchSchema = z
  .strictObject({ ...pairSchema.partial().shape, ...pairFields.shape })
  .describe("Only `label`, `provider`, `account_id`, `local_path` and `remote_folder_id` can change.");

/** The daemon's values for what a pair leaves out. */
export const PAIR_DEFAULTS = { provider: "gdrive", account_id: "", local_path: "", remote_folder_id: "root" };

export function pairView(configuration: Configuration, { seq: _seq, seen_under: _seen, ...pair }: Pair): PairView {
  const scope = pairScope(pair.uid);
  const { account } = placeOf(configuration, scope);
  return { ...pair, account_scope: account ? accountScope(account) : null, ...levelSummary(configuration, scope) };
}

export async function listPairs(ctx: Context, query: PageQuery): Promise<Page<PairView>> {
  const configuration = await currentConfiguration(ctx);
  return pageOfRecords(configuration.pairs.values(), query, (pair) => pairView(configuration, pair));
}

export async function getPair(ctx: Context, uid: string): Promise<PairView> {
  const configuration = await currentConfiguration(ctx);
  return pairView(configuration, requirePair(configuration, uid));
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
      checkAccount(configuration, known, fields);
      return { after: withPair(configuration, editedPair(uid, known, fields)) };
    },
  });
  return pairView(after, requirePair(after, uid));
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
      checkAccount(configuration, known, fields);
      const pair = editedPair(uid, known, fields);
      // While another pair has the old label, a condition may mean that one.
      const isShared = [...configuration.pairs.values()].some(
        (other) => other !== known && other.label === known.label,
      );
      const relabelled = (variable: string, text: string): string =>
        variable === "scope.pair_label" && text && text === known.label && !isShared ? pair.label || text : text;
      return { after: withComparisons(withPair(configuration, pair), relabelled) };
    },
  });
  return pairView(after, requirePair(after, uid));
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
  return known && isDeepStrictEqual(pair, known) ? known : pair;
}

function checkAccount(configuration: Configuration, known: Pair | undefined, { account_id }: PairPatch): void {
  if (account_id && account_id !== known?.account_id) requireEmail(configuration, "account_id", account_id);
}

function withPair(configuration: Configuration, pair: Pair): Configuration {
  return { ...configuration, pairs: new Map(configuration.pairs).set(pair.uid, pair) };
}

function requirePair({ pairs }: Configuration, uid: string): Pair {
  const pair = pairs.get(uid);
  if (!pair) throw notFound(`pair ${uid}`);
  return pair;
}
