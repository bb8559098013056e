import { z } from "zod";
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";
import { requireScope } from "@/lib/config/configuration";
import { withBlocks } from "@/lib/config/edits";
import { type BlockView, blockSchema } from "@/lib/config/fields";
import { maskBlockAt } from "@/lib/config/mask";
import type { Scope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { changeConfiguration, diffOfEdit, etagOf, refuseIfManaged, shownOnce, type WriteOptions } from "./change";
import type { Diff } from "./diff";
import { parseBlock } from "./parse-block";
import { renamesIn } from "./rename";

export const signingSecrets = z
  .record(z.string(), z.string())
  .optional()
  .describe("The signing secrets that this save made. They are never shown again.");

export const savedBlockSchema = blockSchema.extend({ signing_secrets: signingSecrets }).meta({ id: "SavedBlock" });
export type SavedBlock = z.output<typeof savedBlockSchema>;

export async function readBlock(ctx: Context, actor: Actor, scope: Scope): Promise<{ block: BlockView; etag: string }> {
  const configuration = await currentConfiguration(ctx);
  requireScope(configuration, scope);
  return { block: maskBlockAt(configuration, scope, actor.role), etag: etagOf(ctx, configuration.blocks.get(scope)) };
}

/** Replaces a scope's block. A dry run gives the diff, and the tag of the block that is still in force. */
export async function saveBlock(
  ctx: Context,
  actor: Actor,
  scope: Scope,
  input: unknown,
  options: WriteOptions = {},
): Promise<{ result: SavedBlock | Diff; etag: string }> {
  const edit = await changeConfiguration(ctx, actor, {
    ...options,
    action: "block.save",
    subject: scope,
    replaces: ({ blocks }) => blocks.get(scope),
    renames: (configuration) => renamesIn(configuration, [[scope, { input }]]),
    plan(configuration) {
      requireScope(configuration, scope);
      refuseIfManaged(configuration, scope);
      const { block, warnings, ...found } = parseBlock(configuration, scope, input, options.new_events);
      return {
        ...found,
        warnings: warnings.map(({ message }) => message),
        after: withBlocks(configuration, [[scope, block]]),
        written: new Set([scope]),
      };
    },
  });
  const { before, after } = edit;
  if (options.dry_run) return { result: await diffOfEdit(ctx, edit), etag: etagOf(ctx, before.blocks.get(scope)) };
  const result = { ...maskBlockAt(after, scope, actor.role), ...shownOnce(edit) };
  return { result, etag: etagOf(ctx, after.blocks.get(scope)) };
}
