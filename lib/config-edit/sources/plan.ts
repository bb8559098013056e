import { randomBytes, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { FieldError } from "@/lib/base/errors";
import type { Configuration } from "@/lib/config/configuration";
import { withBlocks } from "@/lib/config/edits";
import type { Block } from "@/lib/config/fields";
import { knownTypes } from "@/lib/config/known-types";
import type { Source } from "@/lib/config/sources";
import type { Scope } from "@/lib/events/scope";
import { KINDS } from "@/lib/sources";
import type { NewSource, SourcePatch } from "./schemas";

const MOST_SOURCES = 1000;
const PATTERN_LISTS = ["events", "events_add", "events_remove", "when_events"] as const;

export const newKey = (): string => randomBytes(16).toString("hex");

export function blankSource({ name, kind }: NewSource): Source {
  return { id: randomUUID(), name, kind, key: newKey(), old_keys: [], scope: "global", enabled: true, managed: false };
}

/** The same object if the patch changes nothing. A new secret replaces the variable, and the other way round. */
export function patched(source: Source, patch: SourcePatch): Source {
  const { secret = patch.secret_env ? null : source.secret, secret_env = patch.secret ? null : source.secret_env } =
    patch;
  const { name = source.name, kind = source.kind, scope = source.scope, enabled = source.enabled } = patch;
  const { level = source.level } = patch;
  const { secret: _secret, secret_env: _variable, level: _level, ...rest } = source;
  const optional = { ...(secret && { secret }), ...(secret_env && { secret_env }), ...(level && { level }) };
  const result = { ...rest, name, kind, scope: scope ?? "global", enabled, ...optional };
  return isDeepStrictEqual(result, source) ? source : result;
}

/** What speaks against `source`, which is new or takes the place of `was`. */
export function sourceErrors(configuration: Configuration, source: Source, was?: Source): FieldError[] {
  const errors: FieldError[] = [];
  const { name, kind, secret, secret_env } = source;
  // Targets that get such a type through `*` would lose it, and a sender could pass its events off as a producer's.
  const taken = name !== was?.name && [...knownTypes(configuration)].find((type) => type.startsWith(`${name}.`));
  if (taken) errors.push({ path: "name", message: `The event type ${taken} begins with this name. Choose another.` });
  if (!was && configuration.sources.size >= MOST_SOURCES) {
    errors.push({ path: "", message: "There are 1,000 sources, which is the limit. Delete one first." });
  }
  if (secret && secret_env) errors.push({ path: "secret", message: "Set only one of secret and secret_env." });
  if ((secret || secret_env) && !KINDS[kind].secret) {
    const message = `The kind ${kind} checks no secret: its address alone lets a sender in. Remove this.`;
    errors.push({ path: secret ? "secret" : "secret_env", message });
  }
  return errors;
}

export function withSource(configuration: Configuration, source: Source): Configuration {
  return { ...configuration, sources: new Map(configuration.sources).set(source.name, source) };
}

/** Its types go with it, so that its name is free again. */
export function withoutSource(configuration: Configuration, name: string): Configuration {
  const sources = new Map([...configuration.sources].filter(([other]) => other !== name));
  const eventTypes = new Map([...configuration.eventTypes].filter(([type]) => !type.startsWith(`${name}.`)));
  return { ...configuration, sources, eventTypes };
}

/** Each pattern with the old name gets a twin with the new one. The old one stays, for the events that still wait. */
export function withTwinPatterns(configuration: Configuration, from: string, to: string): Configuration {
  const withTwin = (pattern: string): string[] =>
    pattern.startsWith(`${from}.`) ? [pattern, to + pattern.slice(from.length)] : [pattern];
  const blocks = [...configuration.blocks].map(([scope, block]): [Scope, Block] => {
    const targets = block.targets?.map((target) => {
      const lists = PATTERN_LISTS.filter((list) => target[list]);
      return {
        ...target,
        ...Object.fromEntries(lists.map((list) => [list, [...new Set(target[list]?.flatMap(withTwin))]])),
      };
    });
    return [scope, targets ? { ...block, targets } : block];
  });
  return withBlocks(configuration, blocks);
}
