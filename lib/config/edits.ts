import { isDeepStrictEqual } from "node:util";
import type { Scope } from "@/lib/events/scope";
import type { Configuration } from "./configuration";
import type { Block, Target } from "./fields";

/** Puts blocks in place. An empty one goes; one that says the same stays, with what is resolved for it. */
export function withBlocks(configuration: Configuration, changed: Iterable<[Scope, Block]>): Configuration {
  const blocks = new Map(configuration.blocks);
  for (const [scope, block] of changed) {
    if (Object.keys(block).length === 0) blocks.delete(scope);
    else if (!isDeepStrictEqual(block, blocks.get(scope))) blocks.set(scope, block);
  }
  return { ...configuration, blocks };
}

/** Replaces the entry of that name in the scope's block, or appends it. */
export function withTarget(configuration: Configuration, scope: Scope, target: Target): Configuration {
  const { targets = [], ...rest } = configuration.blocks.get(scope) ?? {};
  const index = targets.findIndex(({ name }) => name === target.name);
  return withBlocks(configuration, [
    [scope, { ...rest, targets: index < 0 ? [...targets, target] : targets.with(index, target) }],
  ]);
}

export function withoutTargets(configuration: Configuration, gone: { scope: Scope; name: string }[]): Configuration {
  const changed = new Map<Scope, Block>();
  for (const { scope, name } of gone) {
    const { targets = [], ...rest } = changed.get(scope) ?? configuration.blocks.get(scope) ?? {};
    const kept = targets.filter((target) => target.name !== name);
    changed.set(scope, kept.length > 0 ? { ...rest, targets: kept } : rest);
  }
  return withBlocks(configuration, changed);
}

export function withEachTarget(block: Block, edit: (target: Target) => Target): Block {
  return block.targets ? { ...block, targets: block.targets.map(edit) } : block;
}

/** Edits every target of the scopes that `isReached` picks. */
export function withAllTargets(
  configuration: Configuration,
  isReached: (scope: Scope) => boolean,
  edit: (target: Target) => Target,
): Configuration {
  const reached = [...configuration.blocks].filter(([scope]) => isReached(scope));
  return withBlocks(
    configuration,
    reached.map(([scope, block]) => [scope, withEachTarget(block, edit)]),
  );
}

export function entriesAt(configuration: Configuration, scope: Scope): Target[] {
  return configuration.blocks.get(scope)?.targets ?? [];
}

export function entryAt(configuration: Configuration, scope: Scope, name: string): Target | undefined {
  return entriesAt(configuration, scope).find((target) => target.name === name);
}

/** The keys that only one of the two has, or whose values differ. */
export function changedKeys<Key>(before: ReadonlyMap<Key, unknown>, after: ReadonlyMap<Key, unknown>): Key[] {
  const keys = new Set([...before.keys(), ...after.keys()]);
  return [...keys].filter((key) => !isDeepStrictEqual(before.get(key), after.get(key)));
}

export function goneKeys<Key>(before: ReadonlyMap<Key, unknown>, after: ReadonlyMap<Key, unknown>): Key[] {
  return [...before.keys()].filter((key) => !after.has(key));
}

/**
 * Lets conditions follow a new name: `edit` gets each variable that one compares with a quoted text, and that text.
 * Levels that the configuration file owns stay as they are.
 */
export function withComparisons(
  configuration: Configuration,
  edit: (variable: string, text: string) => string,
): Configuration {
  const edited = (when: string): string =>
    when.replace(/([\w.]+)(\s*(?:==|!=|contains)\s*)(["'])(.*?)\3/g, (whole, variable, operator, _quote, text) => {
      const now = edit(variable, text);
      // Liquid has no escapes, so a text needs the quote that it does not hold.
      const quote = ['"', "'"].find((one) => !now.includes(one));
      return now === text || !quote ? whole : variable + operator + quote + now + quote;
    });
  const isEditable = (scope: Scope): boolean => !configuration.managed.has(scope);
  return withAllTargets(configuration, isEditable, (one) => (one.when ? { ...one, when: edited(one.when) } : one));
}
