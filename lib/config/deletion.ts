import type { Actor } from "@/lib/access/roles";
import type { Context } from "@/lib/context";
import { invalid } from "@/lib/errors";
import { changeConfiguration, refuseIfManaged, type WriteOptions } from "./change";
import { pairAt, requireScope } from "./configuration";
import { type Diff, diffOf } from "./diff";
import { withBlocks } from "./edits";
import type { Scope } from "./scope";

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
  const { effects, effects_left_out } = diffOf(before, { ...after, accounts: before.accounts, pairs: before.pairs });
  return { ...diffOf(before, after, cautions), effects, effects_left_out };
}
