import { z } from "zod";
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";
import { pairAt } from "@/lib/config/configuration";
import { signingSecrets } from "../blocks";
import { secretCautions } from "../cautions";
import { changeConfiguration, diffOfEdit, refuseIfManaged, type WriteOptions } from "../change";
import { diffSchema } from "../diff";
import { renamesIn } from "../rename";
import { refuseIfInFile } from "../sources/edit";
import { managedWatch } from "../watches";
import { planFile } from "./plan";
import { readToml, refuseIfEmpty } from "./read";

export const importResultSchema = diffSchema
  .extend({
    signing_secrets: signingSecrets.describe("Made by this import, by name or `<scope>|<name>`. Shown once."),
    warnings: z.array(z.string()).describe("What was accepted, and may still be a mistake."),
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
      for (const scope of configuration.managed) {
        const sameBlock = plan.after.blocks.get(scope) === configuration.blocks.get(scope);
        const sameRecord = pairAt(plan.after, scope) === pairAt(configuration, scope);
        if (!sameBlock || !sameRecord) refuseIfManaged(configuration, scope);
      }
      for (const [name, source] of configuration.sources) {
        if (plan.after.sources.get(name) !== source) refuseIfInFile(source);
      }
      for (const [id, watch] of configuration.watches) {
        if (watch.managed && plan.after.watches.get(id) !== watch) throw managedWatch(watch);
      }
      return plan;
    },
  });
  const { renamed, after, warnings, shownOnce } = edit;
  return { ...diffOfEdit(edit, secretCautions(renamed, after)), warnings, ...shownOnce };
}
