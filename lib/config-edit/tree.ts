import { z } from "zod";
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";
import { currentConfiguration } from "@/lib/routing/current";
import { accountSchema, accountView } from "./accounts";
import { levelShape, levelSummary } from "./listing";
import { managedFileSchema, managedFileStatus } from "./managed-status";
import { pairSchema, pairView } from "./pairs";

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
    pairs: [...configuration.pairs.values()].map((pair) => pairView(configuration, pair)),
    managed_file: await managedFileStatus(ctx, actor.role),
  };
}
