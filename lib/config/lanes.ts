import { getOrAdd } from "@/lib/base/memoize";
import type { Scope } from "@/lib/events/scope";
import { perConfiguration, scopesOf } from "./configuration";
import type { EffectiveTarget } from "./fields";
import { resolutionOf } from "./resolve";

export interface ConfiguredLane {
  scope: Scope;
  name: string;
  url: string;
  /** The target at the lane's own scope, whether or not it fires there. It has the lane's settings. */
  target: EffectiveTarget;
  /** The scopes where it fires. None when it is disabled everywhere. */
  uses: { scope: Scope; target: EffectiveTarget }[];
}

/** Every `target_key` that some block sets a `url` for. */
export const lanesOf = perConfiguration((configuration): Map<string, ConfiguredLane> => {
  const lanes = new Map<string, ConfiguredLane>();
  // Higher levels come first, so a lane is met at its own scope before any other uses it.
  for (const scope of scopesOf(configuration)) {
    for (const { target, dropped } of resolutionOf(configuration, scope).outcomes.values()) {
      const { name, url, target_key } = target;
      if (target.sources.url === scope) lanes.set(target_key, { scope, name, url, target, uses: [] });
      if (!dropped) lanes.get(target_key)?.uses.push({ scope, target });
    }
  }
  return lanes;
});

/** The keys of the lanes that have each name. */
export const laneKeysByName = perConfiguration((configuration): Map<string, string[]> => {
  const keys = new Map<string, string[]>();
  for (const [key, { name }] of lanesOf(configuration)) getOrAdd(keys, name, () => []).push(key);
  return keys;
});
