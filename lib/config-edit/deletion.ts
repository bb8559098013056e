import type { Context } from "@/lib/base/context";
import { invalid } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { pairAt, requireScope } from "@/lib/config/configuration";
import { withBlocks } from "@/lib/config/edits";
import type { Scope } from "@/lib/events/scope";
import { cautionsOf } from "./cautions";
import { changeConfiguration, refuseIfManaged, type WriteOptions } from "./change";
import { type Diff, diffOf } from "./diff";

/** Deletes an account or a pair, with its block. An account's pairs stay, and resolve without it. */
export async function deleteScope(ctx: Context, actor: Actor, scope: Scope, options: WriteOptions = {}): Promise<Diff> {
  if (scope === "global") throw invalid([{ path: "scope", message: "Only an account or a pair can be deleted." }]);
  const { before, after, cautions } = await changeConfiguration(ctx, actor, {
    ...options,
    action: scope.startsWith("pair:") ? "pair.delete" : "account.delete",
    subject: scope,
    plan(configuration) {
      requireScope(configuration, scope);
      refuseIfManaged(configuration, scope);
      const [accounts, pairs] = [new Map(configuration.accounts), new Map(configuration.pairs)];
      const pair = pairAt(configuration, scope);
      if (pair) pairs.delete(pair.uid);
      else accounts.delete(scope);
      return { after: withBlocks({ ...configuration, accounts, pairs }, [[scope, {}]]) };
    },
  });
  // Its next event brings the record back without a block, so that is what later events meet.
  const later = { ...after, accounts: before.accounts, pairs: before.pairs };
  const { effects, effects_left_out } = diffOf(before, later);
  return { ...diffOf(before, after, [...cautions, ...cautionsOf(before, later)]), effects, effects_left_out };
}
