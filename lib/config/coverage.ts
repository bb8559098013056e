import { z } from "zod";
import { pairScope, type Scope } from "@/lib/events/scope";
import type { EffectiveTarget } from "./fields";
import { holdSchema, holdsOn, neverMeets, type Standing } from "./holds";
import { placeOf } from "./place";
import { outcomesFor, routeType } from "./route-event";

export const reachSchema = z.object({
  name: z.string(),
  target_key: z.string(),
  state: z
    .enum(["gets", ...holdSchema.shape.state.options, "passed_over", "off"])
    .describe("`passed_over`: it fires for the pair, but not for this type. `off`: it does not fire for the pair."),
  reason: z.string().nullable(),
  include_paths: z.boolean(),
  overridden_at: z.string().nullable().describe("The lowest scope that changes it, below the one that defines it."),
});
export type Reach = z.output<typeof reachSchema>;

/** What each of a pair's targets would do with an event of this type. */
export function reachOf(standing: Standing, uid: string, type: string): Reach[] {
  const scope = pairScope(uid);
  const route = routeType(standing.configuration, scope, { type });
  const { scopes } = placeOf(standing.configuration, scope);
  return [...outcomesFor(standing.configuration, scopes, type)].map(([name, { target, dropped }]) => {
    const { target_key, include_paths } = target;
    const facts = { name, target_key, include_paths, overridden_at: overriddenAt(target, scopes) };
    const reason = route.passed_over.find((passed) => passed.name === name)?.reason;
    if (reason) return { ...facts, state: dropped ? "off" : "passed_over", reason };
    const [hold] = holdsOn(standing, scope, [target], { type });
    if (!hold) return { ...facts, state: "gets", reason: null };
    return { ...facts, state: neverMeets(target, type) ? "passed_over" : hold.state, reason: hold.reason };
  });
}

function overriddenAt({ sources }: EffectiveTarget, scopes: Scope[]): Scope | null {
  const below = scopes.slice(scopes.indexOf(sources.name as Scope) + 1);
  return below.findLast((scope) => Object.values(sources).includes(scope)) ?? null;
}
