import { says } from "@/components/config/entries";
import { scopeName } from "@/components/config/scopes";
import type { LevelData } from "@/components/config/use-level";
import { type Defaults, FIELDS, type FieldName } from "@/lib/config/fields";
import { HOLDING_FIELDS, usualCollapseSeconds, usualMinLevel, whyCannotHold } from "@/lib/config/holding";
import type { EffectiveView } from "@/lib/config/views";

/** What a field is while this level leaves it alone. */
export interface Base {
  value: unknown;
  /** Such as "from account work@example.com". Absent for a built-in default. */
  origin?: string;
  /** A level above set it on the target itself. */
  onTarget?: boolean;
}

export function inheritedTarget(level: LevelData, name: string | undefined): EffectiveView | undefined {
  return level.inherited.targets.find(({ target }) => target.name === name)?.target;
}

export function describeSource(level: LevelData, source: string | undefined, byDefaults = false): string | undefined {
  const named = level.explanation.levels.find(({ scope }) => scope === source);
  return named && `from ${scopeName(named)}${byDefaults ? " (defaults)" : ""}`;
}

/** For the level's `defaults`. */
export function defaultBase(level: LevelData, field: FieldName): Base {
  const { defaults, default_sources } = level.inherited;
  return { value: defaults[field as keyof Defaults], origin: describeSource(level, default_sources[field]) };
}

/** For a target. A value set on it above beats this level's `defaults`, which a queue heeds only where its URL is set. */
export function targetBase(level: LevelData, name: string | undefined, field: FieldName, setsUrl: boolean): Base {
  const { kind } = FIELDS[field];
  const above = inheritedTarget(level, name);
  const steps = level.explanation.targets.find((target) => target.name === name)?.steps.slice(0, -1) ?? [];
  const isSetAbove = kind === "target" || steps.some(({ set }) => says(set, field));
  if (above && (isSetAbove || (kind === "lane" && !setsUrl))) {
    return {
      value: Reflect.get(above, field),
      origin: describeSource(level, above.sources[field], !isSetAbove),
      onTarget: isSetAbove,
    };
  }
  const own = level.block.defaults?.[field as keyof Defaults];
  if (own !== undefined) return { value: own, origin: describeSource(level, level.scope, true) };
  const { defaults, default_sources } = level.inherited;
  return {
    value: defaults[field as keyof Defaults] ?? FIELDS[field].default,
    origin: describeSource(level, default_sources[field], true),
  };
}

/** As in the resolver: some defaults depend on the target's format, on strict order and on its events. */
export function baseFor(field: FieldName, base: Base, read: () => Parameters<typeof usualMinLevel>[0]): Base {
  if (field === "min_level" && !base.origin) return { value: usualMinLevel(read()) };
  const holding = HOLDING_FIELDS.find((name) => name === field);
  if (!holding || base.onTarget || (base.origin && !whyCannotHold(read(), holding))) return base;
  return { value: field === "collapse_seconds" ? usualCollapseSeconds(read()) : undefined };
}
