import { isTable } from "@/lib/base/text";
import type { Scope } from "@/lib/events/scope";
import { maskUrl } from "@/lib/payload/url-secrets";
import { type Configuration, type DeletedLevel, hasScope, scopesOf } from "./configuration";
import { entryAt, withAllTargets, withEachTarget } from "./edits";
import { setsUrl, type Target, targetSchema } from "./fields";
import { formatAt } from "./mask";
import { placeOf } from "./place";
import { resolutionOf } from "./resolve";
import { asItWas } from "./route-stored";

/** A new name for the target that `scope` defines. One of the same name in another branch is another target. */
export interface Rename {
  scope: Scope;
  from: string;
  to: string;
}

function isUnder(configuration: Configuration, scope: Scope, top: Scope): boolean {
  return placeOf(configuration, scope).scopes.includes(top);
}

function wasUnder(configuration: Configuration, { scope, last_event_seq }: DeletedLevel, top: Scope): boolean {
  return isUnder(asItWas(configuration, last_event_seq), scope, top);
}

/** Whether a rename reaches a scope, which may have been deleted. */
export function reaches(configuration: Configuration, { scope: top }: Rename, scope: Scope): boolean {
  const deleted = !hasScope(configuration, scope) && configuration.deleted.findLast((level) => level.scope === scope);
  return deleted ? wasUnder(configuration, deleted, top) : isUnder(configuration, scope, top);
}

/** A scope where the new name already means something. */
export function takenAt(configuration: Configuration, { scope: top, to }: Rename): Scope | undefined {
  return scopesOf(configuration).find(
    (scope) =>
      isUnder(configuration, scope, top) &&
      (resolutionOf(configuration, scope).outcomes.has(to) || entryAt(configuration, scope, to)),
  );
}

/**
 * Old names with their new ones. A removed target may have had the new name. It gets another, or else its dead letters
 * would be replayed to this one.
 */
export function newNames({ version }: Configuration, { from, to }: Rename): Map<string, string> {
  return new Map([
    [to, `${[...to].slice(0, 35).join("")} (removed, ${version})`],
    [from, to],
  ]);
}

/** Deleted levels follow, since they still decide what their events may tell the target. */
export function withRename(configuration: Configuration, rename: Rename): Configuration {
  const names = newNames(configuration, rename);
  const renamed = (entry: Target): Target => ({ ...entry, name: names.get(entry.name) ?? entry.name });
  const deleted = configuration.deleted.map((level) =>
    wasUnder(configuration, level, rename.scope) ? { ...level, block: withEachTarget(level.block, renamed) } : level,
  );
  return { ...withAllTargets(configuration, (scope) => isUnder(configuration, scope, rename.scope), renamed), deleted };
}

/** The renames that blocks, as a user wrote them, amount to: one name has gone and one has come, with the same URL. */
export function renamesIn(stored: Configuration, written: Iterable<[Scope, { input: unknown }]>): Rename[] {
  const renames: Rename[] = [];
  let configuration = stored;
  for (const [scope, { input }] of written) {
    const was = configuration.blocks.get(scope)?.targets ?? [];
    if (was.length === 0) continue;
    const is = targetTablesIn(input).map(({ name, url, url_env }) => ({
      name: targetSchema.shape.name.safeParse(name).data,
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

/** The targets of a block as a user wrote them. */
export function targetTablesIn(input: unknown): Record<string, unknown>[] {
  return isTable(input) && Array.isArray(input.targets) ? input.targets.filter(isTable) : [];
}
