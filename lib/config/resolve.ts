import { isDeepStrictEqual } from "node:util";
import type { Scope } from "@/lib/events/scope";
import type { Configuration } from "./configuration";
import { type Block, type Defaults, type EffectiveTarget, FIELD_LIST, type InheritedField } from "./fields";
import { HOLDING_FIELDS, isForPerson, usualCollapseSeconds, usualMinLevel, whyCannotHold } from "./holding";
import { type Merged, merge, newTarget } from "./merge";
import { placeOf } from "./place";

export interface Level {
  scope: Scope;
  block: Block;
}

/** What became of one name. */
export interface ResolvedTarget {
  merged: Merged;
  /** Filled in even when it is dropped; `url` is empty if no level set one, or this process lacks its variable. */
  target: EffectiveTarget;
  /** Why it does not fire. */
  dropped?: { cause: "disabled" | "url" | "events"; reason: string };
  warnings: string[];
}

/** An entry that its level could not apply. */
export interface Rejected {
  scope: Scope;
  index: number;
  name: string;
  cause: "repeated" | "undefined" | "redefined";
  reason: string;
}

export interface Resolution {
  levels: Level[];
  /** In the order of definition. An outcome that a level leaves alone is the same object as above it. */
  outcomes: ReadonlyMap<string, ResolvedTarget>;
  rejected: Rejected[];
}

export interface Resolved {
  targets: EffectiveTarget[];
  dropped: { name: string; reason: string }[];
  warnings: string[];
}

const NOTHING: Resolution = { levels: [], outcomes: new Map(), rejected: [] };

// A cache by block, which is never changed: pairs reuse their account's result, and a save redoes only the levels below.
const descents = new WeakMap<Resolution, WeakMap<Block, Resolution>>();

/** The resolver: from the blocks, highest first, to what becomes of every target. It never throws. */
export function resolve(levels: Level[]): Resolution {
  return levels.reduce((above, level) => {
    const known = descents.get(above) ?? new WeakMap<Block, Resolution>();
    const cached = known.get(level.block);
    if (cached?.levels.at(-1)?.scope === level.scope) return cached;
    const resolution = descend(above, level);
    descents.set(above, known.set(level.block, resolution));
    return resolution;
  }, NOTHING);
}

export function resolveLevels(configuration: Configuration, scopes: Scope[]): Resolution {
  return resolve(
    scopes.flatMap((scope) => {
      const block = configuration.blocks.get(scope);
      return block ? [{ scope, block }] : [];
    }),
  );
}

export function resolutionOf(configuration: Configuration, scope: Scope): Resolution {
  return resolveLevels(configuration, placeOf(configuration, scope).scopes);
}

/** What the scope would have if it had no block. */
export function inheritedResolution(configuration: Configuration, scope: Scope): Resolution {
  return resolveLevels(configuration, placeOf(configuration, scope).scopes.slice(0, -1));
}

/** The level whose block's `enabled` counts. */
export function blockSwitchOf(levels: Level[]): Level | undefined {
  return levels.findLast(({ block }) => block.enabled !== undefined);
}

export function resolveScope(configuration: Configuration, scope: Scope): Resolved {
  const { scopes, warnings } = placeOf(configuration, scope);
  const { outcomes, rejected } = resolveLevels(configuration, scopes);
  const resolved: Resolved = { targets: [], dropped: [], warnings: [...warnings] };
  for (const [name, outcome] of outcomes) {
    if (outcome.dropped) resolved.dropped.push({ name, reason: outcome.dropped.reason });
    else resolved.targets.push(outcome.target);
    resolved.warnings.push(...outcome.warnings);
  }
  for (const { name, reason } of rejected) resolved.dropped.push({ name, reason });
  return resolved;
}

function descend(above: Resolution, level: Level): Resolution {
  const { scope, block } = level;
  const levels = [...above.levels, level];
  const rejected = [...above.rejected];
  const touched = new Map<string, Merged>();
  const seen = new Set<string>();
  for (const [index, entry] of (block.targets ?? []).entries()) {
    const { name } = entry;
    const inherited = above.outcomes.get(name)?.merged;
    const reject = (cause: Rejected["cause"], reason: string) => rejected.push({ scope, index, name, cause, reason });
    if (seen.has(name)) reject("repeated", `listed twice at ${scope}`);
    else if (inherited && entry.define) reject("redefined", `defined at ${inherited.definedAt} and again at ${scope}`);
    else if (!inherited && !entry.define && scope !== "global") reject("undefined", `no level above ${scope} has it`);
    else touched.set(name, merge(inherited ?? newTarget(name, scope), scope, entry));
    seen.add(name);
  }

  const outcomes = new Map(above.outcomes);
  if (block.enabled !== undefined || block.defaults) {
    for (const [name, { merged }] of above.outcomes) if (!touched.has(name)) touched.set(name, merged);
  }
  for (const [name, merged] of touched) outcomes.set(name, finish(merged, levels));
  return { levels, outcomes, rejected };
}

/** Fills in what no level set on the target, and decides whether it fires. */
function finish(merged: Merged, levels: Level[]): ResolvedTarget {
  const { name } = merged;
  const laneScope = merged.sources.url ?? merged.definedAt;
  const depthOf = (scope: Scope): number => levels.findIndex((level) => level.scope === scope);
  const laneLevels = levels.slice(0, depthOf(laneScope) + 1);
  const values: Record<string, unknown> = { name, url: "" };
  const sources: EffectiveTarget["sources"] = { name: merged.definedAt };
  const warnings: string[] = [];

  for (const { name: field, kind, default: builtIn } of FIELD_LIST) {
    if (kind === "own") continue;
    const offer = ({ block }: Level): unknown => block.defaults?.[field as keyof Defaults];
    const lowest = (kind === "lane" ? laneLevels : levels).findLast((level) => offer(level) !== undefined);
    const setAt = merged.sources[field as InheritedField];
    const value = setAt ? merged.values[field as InheritedField] : lowest ? offer(lowest) : builtIn;
    if (value !== undefined) values[field] = value;
    sources[field] = setAt ?? lowest?.scope ?? "default";
    if (setAt && lowest && depthOf(lowest.scope) > depthOf(setAt) && !isDeepStrictEqual(value, offer(lowest))) {
      warnings.push(`defaults.${field} at ${lowest.scope} does not apply to "${name}", which sets it at ${setAt}.`);
    }
  }

  const target = { ...values, target_key: `${laneScope}|${name}`, sources } as EffectiveTarget;
  Object.assign(target, isForPerson(target) ? merged.personChoice : merged.choice);
  if (sources.min_level === "default") target.min_level = usualMinLevel(target);
  // The environment does not change while a process runs, so this too can be cached. Without the variable it fires, and fails.
  if (target.url_env) target.url = String(process.env[target.url_env] ?? "").trim();
  // A level's `defaults` are for targets of every kind, so these reach only those that can follow them.
  for (const field of HOLDING_FIELDS) {
    if (merged.sources[field] || !whyCannotHold(target, field)) continue;
    Reflect.deleteProperty(target, field);
    sources[field] = "default";
  }
  if (sources.collapse_seconds === "default") target.collapse_seconds = usualCollapseSeconds(target);
  return { merged, target, dropped: whyDropped(target, levels), warnings };
}

function whyDropped(target: EffectiveTarget, levels: Level[]): ResolvedTarget["dropped"] {
  const blockSwitch = blockSwitchOf(levels);
  if (blockSwitch?.block.enabled === false) return { cause: "disabled", reason: `disabled at ${blockSwitch.scope}` };
  if (!target.enabled) return { cause: "disabled", reason: `disabled at ${target.sources.enabled}` };
  if (!target.url && !target.url_env) return { cause: "url", reason: "no level sets a url" };
  if (target.events.length === 0) return { cause: "events", reason: "it has no events" };
  return undefined;
}
