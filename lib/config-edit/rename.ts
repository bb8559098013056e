import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { targetSchema } from "@/lib/config/fields";
import { type Rename, takenAt, withRename } from "@/lib/config/rename";
import { resolutionOf } from "@/lib/config/resolve";
import type { Scope } from "@/lib/events/scope";
import { changeConfiguration } from "./change";
import { effectiveAt } from "./edit-target";
import { targetTablesIn } from "./toml/read";

export const renameSchema = z.strictObject({ name: targetSchema.shape.name });

/** Renames the target that `scope` knows as `from`: where it is defined, and at every level below that names it. */
export async function renameTarget(ctx: Context, actor: Actor, scope: Scope, from: string, to: string): Promise<void> {
  await changeConfiguration(ctx, actor, {
    action: "target.rename",
    subject: `${scope}|${from}`,
    renames(configuration) {
      const rename = { scope: effectiveAt(configuration, scope, from).sources.name as Scope, from, to };
      if (from === to) return [];
      const taken = takenAt(configuration, rename);
      if (!taken) return [rename];
      const message = `There is already a target named "${to}" at ${labelOf(configuration, taken)}.`;
      throw new TierhookError("already_exists", message, { errors: [{ path: "name", message }] });
    },
    plan: (renamed) => ({ after: renamed }),
  });
}

/** The renames that blocks, as a user wrote them, amount to: one name has gone and one has come, with the same URL. */
export function renamesIn(stored: Configuration, written: Iterable<[Scope, { input: unknown }]>): Rename[] {
  const renames: Rename[] = [];
  let configuration = stored;
  for (const [scope, { input }] of written) {
    const was = configuration.blocks.get(scope)?.targets ?? [];
    if (was.length === 0) continue;
    const is = targetTablesIn(input).map(({ name, url }) => ({
      name: renameSchema.safeParse({ name }).data?.name,
      url,
    }));
    const [wasNames, isNames] = [was, is].map((entries) => new Set(entries.map(({ name }) => name)));
    const gone = was.filter(({ name, url }) => url && !isNames?.has(name));
    const come = is.filter(({ name }) => !wasNames?.has(name));
    for (const { name: from, url } of gone) {
      const [heir, ...rivals] = come.filter((entry) => entry.url === url);
      if (!heir?.name || rivals.length > 0 || gone.some((other) => other.url === url && other.name !== from)) continue;
      const rename = { scope, from, to: heir.name };
      const definedAt = resolutionOf(configuration, scope).outcomes.get(from)?.merged.definedAt;
      if (definedAt !== scope || takenAt(configuration, rename)) continue;
      renames.push(rename);
      configuration = withRename(configuration, rename);
    }
  }
  return renames;
}
