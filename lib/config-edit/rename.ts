import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { setsUrl, targetSchema } from "@/lib/config/fields";
import { formatAt } from "@/lib/config/mask";
import { type Rename, takenAt, withRename } from "@/lib/config/rename";
import { resolutionOf } from "@/lib/config/resolve";
import type { Scope } from "@/lib/events/scope";
import { maskUrl } from "@/lib/payload/url-secrets";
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
    const is = targetTablesIn(input).map(({ name, url, url_env }) => ({
      name: renameSchema.safeParse({ name }).data?.name,
      address: url ?? url_env,
    }));
    const [wasNames, isNames] = [was, is].map((entries) => new Set(entries.map(({ name }) => name)));
    // An export has the URL without its secrets.
    const gone = was
      .filter((entry) => setsUrl(entry) && !isNames?.has(entry.name))
      .map(({ name, url, url_env }) => ({
        name,
        addresses: (url ? [url, maskUrl(url, formatAt(stored, scope, name))] : [url_env]) as unknown[],
      }));
    const come = is.filter(({ name }) => !wasNames?.has(name));
    for (const { name: from, addresses } of gone) {
      const [heir, rival] = come.filter((entry) => addresses.includes(entry.address));
      if (!heir?.name || rival) continue;
      if (gone.some((other) => other.name !== from && other.addresses.includes(heir.address))) continue;
      const rename = { scope, from, to: heir.name };
      const definedAt = resolutionOf(configuration, scope).outcomes.get(from)?.target.sources.name;
      if (definedAt !== scope || takenAt(configuration, rename)) continue;
      renames.push(rename);
      configuration = withRename(configuration, rename);
    }
  }
  return renames;
}
