import { type Configuration, hasScope, pairAt, scopesOf } from "@/lib/config/configuration";
import { laneKeysByName, lanesOf } from "@/lib/config/lanes";
import { resolutionOf } from "@/lib/config/resolve";

/** By their keys, the lanes that a change may take deliveries out of, and those it may put them in. */
export interface Moves {
  from: Set<string>;
  into: Set<string>;
}

/** Deliveries move when a scope's target gets another lane: a `url` came or went, or a pair changed its account. */
export function movesOf(before: Configuration, after: Configuration): Moves {
  const [was, is] = [lanesOf(before), lanesOf(after)];
  const [from, into, names] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const scope of scopesOf(after)) {
    const [earlier, now] = [resolutionOf(before, scope), resolutionOf(after, scope)];
    if (earlier === now) continue;
    for (const [name, { target }] of now.outcomes) {
      const key = earlier.outcomes.get(name)?.target.target_key;
      if (key === target.target_key || !is.has(target.target_key)) continue;
      into.add(target.target_key);
      if (key) from.add(key);
      if (!hasScope(before, scope)) names.add(name);
    }
  }
  // The events of a pair that was not known went by the account that each named.
  for (const key of [...names].flatMap((name) => laneKeysByName(before).get(name) ?? [])) {
    if (!pairAt(before, was.get(key)?.scope ?? "global")) from.add(key);
  }
  // What waits for the URL of a deleted scope goes nowhere else.
  const remains = (key: string): boolean => was.has(key) && hasScope(after, was.get(key)?.scope ?? "global");
  return { from: new Set([...from].filter(remains)), into };
}
