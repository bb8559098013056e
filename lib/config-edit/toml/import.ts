import type { z } from "zod";
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";
import { type Configuration, labelOf, pairAt } from "@/lib/config/configuration";
import { resolutionOf } from "@/lib/config/resolve";
import { accountScope, pairScope } from "@/lib/events/scope";
import { signingSecrets } from "../blocks";
import { fewOf } from "../cautions";
import { changeConfiguration, diffOfEdit, refuseIfManaged, type WriteOptions } from "../change";
import { diffSchema } from "../diff";
import { renamesIn } from "../rename";
import { refuseIfManagedChanged } from "../sources/named";
import { planFile } from "./plan";
import { type ConfigFile, readToml, refuseIfEmpty } from "./read";

export const importResultSchema = diffSchema
  .extend({
    signing_secrets: signingSecrets.describe("Made by this import, by name or `<scope>|<name>`. Shown once."),
  })
  .meta({ id: "ImportResult" });
export type ImportResult = z.output<typeof importResultSchema>;

/** All of the file or none of it. A managed level may be in it, as long as it says the same as the managed file. */
export async function importToml(
  ctx: Context,
  actor: Actor,
  text: string,
  options: WriteOptions = {},
): Promise<ImportResult> {
  const file = readToml(text);
  refuseIfEmpty(file);
  const edit = await changeConfiguration(ctx, actor, {
    ...options,
    action: "config.import",
    subject: "the configuration",
    replaces: ({ blocks, sources, watches }) => [...blocks, ...sources, ...watches],
    renames: (configuration) => renamesIn(configuration, file.levels),
    plan(configuration) {
      const plan = planFile(configuration, file);
      refuseIfManagedChanged(configuration, plan.after);
      for (const scope of configuration.managed) {
        if (pairAt(plan.after, scope) !== pairAt(configuration, scope)) refuseIfManaged(configuration, scope);
      }
      return plan;
    },
  });
  const diff = diffOfEdit(edit);
  diff.cautions.unshift(...removedTargets(edit.renamed, edit.after, file));
  diff.warnings.push(...keptLevels(edit.after, file));
  return { ...diff, ...edit.shownOnce };
}

/** A file removes a target by not naming it, which is easy to overlook. */
function removedTargets(before: Configuration, after: Configuration, file: ConfigFile): string[] {
  return [...file.levels.keys()].flatMap((scope) => {
    const { outcomes } = resolutionOf(after, scope);
    const gone = (before.blocks.get(scope)?.targets ?? [])
      .filter(({ name, define }) => (define || scope === "global") && !outcomes.has(name))
      .map(({ name }) => `"${name}"`);
    return gone.length > 0 ? `This removes ${fewOf(gone)} at ${labelOf(before, scope)}: not in the file.` : [];
  });
}

/** Whoever deletes a level's last override from a file has deleted its table too, and the level then stays as it is. */
function keptLevels(after: Configuration, file: ConfigFile): string[] {
  const listed = [...file.accounts.map(accountScope), ...file.pairs.map(({ uid }) => pairScope(uid))];
  const kept = listed.filter((scope) => after.blocks.has(scope) && !file.levels.has(scope));
  if (kept.length === 0) return [];
  const names = fewOf(kept.map((scope) => labelOf(after, scope)));
  return [
    `The file has no webhooks table for ${names}, so what is set there stays. To remove it, write webhooks = {}.`,
  ];
}
