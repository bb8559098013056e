import { z } from "zod";
import { belowLevel } from "@/lib/events/min-level";
import { accountScope, type Scope } from "@/lib/events/scope";
import { outlookOf } from "@/lib/payload/outlook";
import type { Configuration } from "./configuration";
import type { EffectiveTarget } from "./fields";
import { placeOf } from "./place";
import type { Routing } from "./routing";
import { isStopped } from "./stops";

export const holdSchema = z
  .object({
    name: z.string(),
    state: z.enum(["disabled", "stopped", "paused", "conditional"]),
    reason: z.string(),
  })
  .meta({ id: "TargetHold", description: "Why a target that the levels choose may still not get an event now." });
export type Hold = z.output<typeof holdSchema>;

/** A configuration that was read from a file has no lanes and no stops. */
export type Standing = Pick<Routing, "configuration"> & Partial<Pick<Routing, "lanes" | "stops">>;

/** For each of the targets, the first thing that stands between it and an event of this type, or of any type. */
export function holdsOn(standing: Standing, scope: Scope, targets: EffectiveTarget[], type?: string): Hold[] {
  const { configuration, lanes, stops = new Map() } = standing;
  const account = accountAt(configuration, scope);
  const modes = [stops.get("global"), account && stops.get(accountScope(account))];
  const stopped = type ? isStopped(stops, type, account) : modes.some(Boolean);
  const held = type ? "it" : modes.includes("all") ? "its events" : "its sync, file, conflict and transfer events";
  return targets.flatMap((target): Hold[] => {
    const { name, target_key, when, when_events, min_level } = target;
    const passes = type && outlookOf(target, type).passes;
    const state = lanes?.get(target_key)?.state;
    // A type outside the catalogue can come at any level.
    const mayBeBelow = belowLevel(min_level, { type: type ?? "", level: "quiet" });
    const provided = [
      when && passes !== "always" && ` if ${when}${when_events && !type ? ` (for ${when_events.join(", ")})` : ""}`,
      mayBeBelow && ` if its level is ${min_level === "urgent" ? min_level : `at least ${min_level}`}`,
    ]
      .filter(Boolean)
      .join(", and");
    if (state === "disabled") return [{ name, state, reason: "nothing is queued for it until it is enabled" }];
    if (stopped) return [{ name, state: "stopped", reason: `an emergency stop holds ${held} as dead letters` }];
    if (state === "paused") return [{ name, state, reason: `events wait${provided} until it is resumed` }];
    const reason = `only${provided}${passes === "never" ? ", which this type never meets" : ""}`;
    return provided ? [{ name, state: "conditional", reason }] : [];
  });
}

function accountAt(configuration: Configuration, scope: Scope) {
  return configuration.accounts.get(scope) ?? placeOf(configuration, scope).account ?? null;
}
