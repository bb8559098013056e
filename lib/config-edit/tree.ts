// The accounts and pairs as they are read: one at a time, a page at a time, or all as a tree.
import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { type Page, type PageQuery, toPage } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { type Account, type Configuration, labelOf, requirePair } from "@/lib/config/configuration";
import { placeOf } from "@/lib/config/place";
import { blockSwitchOf, resolutionOf } from "@/lib/config/resolve";
import { accountScope, pairScope, type Scope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { managedFileSchema, managedFileStatus } from "./managed-status";

/** What every list says about a scope. */
const levelShape = {
  scope: z.string(),
  title: z.string().describe("What to call it: an email, or a pair's label, path or uid."),
  has_block: z.boolean(),
  managed: z.boolean().describe("Whether TIERHOOK_CONFIG_FILE owns it."),
  own_targets: z.int().describe("How many targets its own block mentions."),
  firing_targets: z.int(),
  disabled_at: z.string().nullable().describe("The scope whose block switches this one off."),
  warnings: z.array(z.string()).describe("About the account it resolves under."),
};
type LevelSummary = z.output<z.ZodObject<typeof levelShape>>;

export const accountSchema = z
  .object({ provider: z.string(), email: z.string(), discovered: z.boolean(), ...levelShape })
  .meta({ id: "Account" });
export type AccountView = z.output<typeof accountSchema>;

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

export const treeSchema = z
  .object({
    global: z.object(levelShape),
    accounts: z.array(accountSchema),
    pairs: z.array(pairSchema),
    managed_file: managedFileSchema.nullable(),
  })
  .meta({ id: "ScopeTree" });
export type ScopeTree = z.output<typeof treeSchema>;

/** Every scope, oldest first. */
export async function scopeTree(ctx: Context, actor: Actor): Promise<ScopeTree> {
  const configuration = await currentConfiguration(ctx);
  return {
    global: levelSummary(configuration, "global"),
    accounts: [...configuration.accounts.values()].map((account) => accountView(configuration, account)),
    pairs: [...configuration.pairs.keys()].map((uid) => pairView(configuration, uid)),
    managed_file: await managedFileStatus(ctx, actor.role),
  };
}

export function accountView(configuration: Configuration, { provider, email, discovered }: Account): AccountView {
  return { provider, email, discovered, ...levelSummary(configuration, accountScope({ provider, email })) };
}

export function pairView(configuration: Configuration, uid: string): PairView {
  const { seq: _seq, seen_under: _seen, ...pair } = requirePair(configuration, uid);
  const scope = pairScope(uid);
  const { account } = placeOf(configuration, scope);
  return { ...pair, account_scope: account ? accountScope(account) : null, ...levelSummary(configuration, scope) };
}

function levelSummary(configuration: Configuration, scope: Scope): LevelSummary {
  const block = configuration.blocks.get(scope);
  const { levels, outcomes } = resolutionOf(configuration, scope);
  const blockSwitch = blockSwitchOf(levels);
  return {
    scope,
    title: labelOf(configuration, scope),
    has_block: block !== undefined,
    managed: configuration.managed.has(scope),
    own_targets: block?.targets?.length ?? 0,
    firing_targets: [...outcomes.values()].filter(({ dropped }) => !dropped).length,
    disabled_at: blockSwitch?.block.enabled === false ? blockSwitch.scope : null,
    warnings: placeOf(configuration, scope).warnings,
  };
}

/** One page of the accounts or the pairs, newest first. They are kept oldest first. */
export function pageOfRecords<Item extends { seq: number }, View>(
  records: ReadonlyMap<string, Item>,
  { limit, cursor }: PageQuery,
  view: (record: Item) => View,
): Page<View> {
  const rest = [...records.values()].filter(({ seq }) => !cursor || seq < Number(cursor)).reverse();
  const { items, next_cursor } = toPage(rest, limit, ({ seq }) => String(seq));
  return { items: items.map(view), next_cursor };
}
