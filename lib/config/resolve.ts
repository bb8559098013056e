// From the blocks of the three levels to the targets that fire. It needs nothing of Node's, so the form can use it.
import { memoize, rememberLast } from "@/lib/base/memoize";
import { EVERYTHING, type EventChoice, withEvents, withoutEvents } from "@/lib/events/patterns";
import type { Scope } from "@/lib/events/scope";
import type { Configuration } from "./configuration";
import {
  type Block,
  type Defaults,
  type EffectiveTarget,
  type EVENT_LISTS,
  FIELD_LIST,
  FIELDS,
  type FieldName,
  removes,
  setsUrl,
  type Target,
} from "./fields";
import { HOLDING_FIELDS, isForPerson, usualCollapseSeconds, usualMinLevel, whyCannotHold } from "./person";
import { placeOf } from "./place";

export interface Level {
  scope: Scope;
  block: Block;
}

/** What one level says of a target. */
interface Said {
  scope: Scope;
  entry: Target;
}

/** What became of one name. */
export interface ResolvedTarget {
  /** Highest first, so the first is its definition. */
  said: Said[];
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
const descents = memoize((above: Resolution) =>
  memoize((block: Block) => rememberLast((scope: Scope) => descend(above, { scope, block }))),
);

/** The resolver: from the blocks, highest first, to what becomes of every target. It never throws. */
export function resolve(levels: Level[]): Resolution {
  return levels.reduce((above, { scope, block }) => descents(above)(block)(scope), NOTHING);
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

/** What a field is for a target that does not set it: the lowest level's default, or else the built-in one. */
export function defaultOf(levels: Level[], field: FieldName): { value: unknown; source: Scope | "default" } {
  const offer = (level?: Level): unknown => level?.block.defaults?.[field as keyof Defaults];
  const lowest = levels.findLast((level) => offer(level) !== undefined);
  return { value: offer(lowest) ?? FIELDS[field].default, source: lowest?.scope ?? "default" };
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
  const touched = new Map<string, Said[]>();
  const seen = new Set<string>();
  for (const [index, entry] of (block.targets ?? []).entries()) {
    const { name } = entry;
    const inherited = above.outcomes.get(name)?.said ?? [];
    const definedAt = inherited[0]?.scope;
    const reject = (cause: Rejected["cause"], reason: string) => rejected.push({ scope, index, name, cause, reason });
    if (seen.has(name)) reject("repeated", `listed twice at ${scope}`);
    else if (definedAt && entry.define) reject("redefined", `defined at ${definedAt} and again at ${scope}`);
    else if (!definedAt && !entry.define && scope !== "global") reject("undefined", `no level above ${scope} has it`);
    else touched.set(name, [...inherited, { scope, entry }]);
    seen.add(name);
  }

  const outcomes = new Map(above.outcomes);
  if (block.enabled !== undefined || block.defaults) {
    for (const [name, { said }] of above.outcomes) if (!touched.has(name)) touched.set(name, said);
  }
  for (const [name, said] of touched) outcomes.set(name, finish(name, said, levels));
  return { levels, outcomes, rejected };
}

/** The lowest level that sets the field on the target. To remove a field is to set it, so no defaults fill it in again. */
export function setterOf(said: Said[], field: FieldName): Said | undefined {
  return said.findLast(({ entry }) => {
    if (field === "url" || field === "url_env") return setsUrl(entry);
    if (field === "events") return entry.events || entry.events_add?.length || entry.events_remove?.length;
    if (field === "headers") return entry.headers || entry.headers_remove?.length;
    if (FIELDS[field].kind === "lane" && !setsUrl(entry)) return false;
    return entry[field] !== undefined || removes(entry, field);
  });
}

function only(events: string[]): EventChoice {
  return { events: [...new Set(events)], events_excluded: [] };
}

export function editedChoice(above: EventChoice, entry: Pick<Target, (typeof EVENT_LISTS)[number]>): EventChoice {
  const { events, events_add, events_remove } = entry;
  let choice = events ? only(events) : above;
  if (events_add?.length) choice = withEvents(choice, events_add);
  return events_remove?.length ? withoutEvents(choice, events_remove) : choice;
}

function editedHeaders(above: Record<string, string>, { headers = {}, headers_remove = [] }: Target): typeof above {
  const all = [...Object.entries(above), ...Object.entries(headers)];
  const byName = new Map(all.map((header) => [header[0].toLowerCase(), header]));
  for (const name of headers_remove) byName.delete(name.toLowerCase());
  return Object.fromEntries(byName.values());
}

/** Merges what the levels say of a target, fills in the rest, and decides whether it fires. */
function finish(name: string, said: Said[], levels: Level[]): ResolvedTarget {
  const definition = said[0] as Said;
  const laneScope = (setterOf(said, "url") ?? definition).scope;
  const depthOf = (scope: string): number => levels.findIndex((level) => level.scope === scope);
  const laneLevels = levels.slice(0, depthOf(laneScope) + 1);
  const values: Record<string, unknown> = { name, url: "", events: [], headers: {} };
  const sources: EffectiveTarget["sources"] = { name: definition.scope };
  const warnings: string[] = [];

  for (const { name: field, kind } of FIELD_LIST) {
    if (kind === "own") continue;
    const offered = defaultOf(kind === "lane" ? laneLevels : levels, field);
    const { scope: setAt, entry } = setterOf(said, field) ?? {};
    const value = entry ? entry[field] : offered.value;
    if (value !== undefined) values[field] = value;
    sources[field] = setAt ?? offered.source;
    if (setAt && depthOf(offered.source) > depthOf(setAt) && JSON.stringify(value) !== JSON.stringify(offered.value)) {
      warnings.push(`defaults.${field} at ${offered.source} does not apply to "${name}", which sets it at ${setAt}.`);
    }
  }

  const target = { ...values, target_key: `${laneScope}|${name}`, sources } as EffectiveTarget;
  const entries = said.map(({ entry }) => entry);
  target.headers = entries.reduce(editedHeaders, {});
  // A person begins with every type. One who is defined with `events_add` gets those events alone.
  const usualEvents = isForPerson(target) && !definition.entry.events_add?.length ? [EVERYTHING] : [];
  Object.assign(target, entries.reduce(editedChoice, only(usualEvents)));
  if (sources.min_level === "default") target.min_level = usualMinLevel(target);
  // The environment does not change while a process runs, so the URL can be cached too.
  // A target that lacks its variable is not dropped: each attempt fails, with an error that names the cause.
  if (target.url_env) target.url = String(process.env[target.url_env] ?? "").trim();
  // A level's `defaults` are for targets of every kind, so these reach only those that can follow them.
  for (const field of HOLDING_FIELDS) {
    if (setterOf(said, field) || !whyCannotHold(target, field)) continue;
    Reflect.deleteProperty(target, field);
    sources[field] = "default";
  }
  if (sources.collapse_seconds === "default") target.collapse_seconds = usualCollapseSeconds(target);
  return { said, target, dropped: whyDropped(target, levels), warnings };
}

function whyDropped(target: EffectiveTarget, levels: Level[]): ResolvedTarget["dropped"] {
  const blockSwitch = blockSwitchOf(levels);
  if (blockSwitch?.block.enabled === false) return { cause: "disabled", reason: `disabled at ${blockSwitch.scope}` };
  if (!target.enabled) return { cause: "disabled", reason: `disabled at ${target.sources.enabled}` };
  if (!target.url && !target.url_env) return { cause: "url", reason: "no level sets a url" };
  if (target.events.length === 0) return { cause: "events", reason: "it has no events" };
  return undefined;
}
