import type { Scope } from "@/lib/events/scope";
import { type Configuration, type DeletedLevel, hasScope, scopesOf } from "./configuration";
import { entryAt, withAllTargets, withEachTarget } from "./edits";
import type { Target } from "./fields";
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
