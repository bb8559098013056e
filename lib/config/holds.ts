import { z } from "zod";
import { formatDuration } from "@/lib/base/counts";
import { getOrAdd, memoize } from "@/lib/base/memoize";
import { belowLevel } from "@/lib/events/level";
import { prefixOf } from "@/lib/events/patterns";
import { accountScope, type Scope } from "@/lib/events/scope";
import { clausesFor, type Outlook, outlookOf } from "@/lib/payload/condition";
import type { Clause } from "@/lib/payload/liquid/parse-condition";
import { type Configuration, pairAt } from "./configuration";
import type { EffectiveTarget } from "./fields";
import { isForPerson } from "./person";
import { placeOf } from "./place";
import type { Asked } from "./route-event";
import { isStopped, type Routing } from "./routing";

/** With one of these, the target is not told. With the others it may be, or will be later. */
const BLOCKING = ["disabled", "stopped", "incomplete"] as const;

export const holdSchema = z
  .object({
    name: z.string(),
    state: z
      .enum([...BLOCKING, "paused", "muted", "down", "conditional", "delayed"])
      .describe("`incomplete`: a worker lacks one of its variables or key files."),
    reason: z.string(),
  })
  .meta({ id: "TargetHold", description: "Why a target that the levels choose may still not get an event now." });
export type Hold = z.output<typeof holdSchema>;

export const toldSchema = z
  .enum(["no", "perhaps", "yes"])
  .describe("`perhaps`: only by a target that is conditional, delayed, paused, muted or down.");
export type WouldTell = z.output<typeof toldSchema>;

/** The variables and key files of a target that a worker cannot read. */
export type Lacks = (target: EffectiveTarget) => string[];

/** How things stand beyond the configuration. One that was read from a file has none of it. */
export interface Standing extends Partial<Pick<Routing, "lanes" | "stops">> {
  configuration: Configuration;
  lacks?: Lacks;
  isDown?(target: EffectiveTarget): boolean;
  isMuted?(target: EffectiveTarget, scope: Scope, type?: string): boolean;
}

/** For each of the targets, the first thing that stands between it and an event of this type, or of any type. */
export function holdsOn(standing: Standing, scope: Scope, targets: EffectiveTarget[], asked?: Asked): Hold[] {
  const { configuration, lanes, stops = new Map() } = standing;
  const account = configuration.accounts.get(scope) ?? placeOf(configuration, scope).account ?? null;
  const modes = [stops.get("global"), account && stops.get(accountScope(account))];
  const stopped = asked ? isStopped(stops, asked.type, account) : modes.some(Boolean);
  const which = asked ? "it" : modes.includes("all") ? "its events" : "its sync, file, conflict and transfer events";
  return targets.flatMap((target): Hold[] => {
    const { name, target_key, delay_seconds } = target;
    const hold = (state: Hold["state"], reason: string): Hold[] => [{ name, state, reason }];
    const state = lanes?.get(target_key)?.state;
    const lacking = standing.lacks?.(target).join(" and ");
    const provided = provisoOf(target, asked);
    if (state === "disabled") return hold(state, "nothing is queued for it until it is enabled");
    if (stopped) return hold("stopped", `an emergency stop holds ${which} as dead letters`);
    if (lacking) return hold("incomplete", `nothing can be sent while a worker lacks ${lacking}`);
    if (state === "paused") return hold(state, `events wait${provided} until it is resumed`);
    if (standing.isMuted?.(target, scope, asked?.type))
      return hold("muted", `it is told${provided} when the mute ends`);
    if (standing.isDown?.(target)) return hold("down", `events wait${provided} until it works again`);
    if (delay_seconds) {
      return hold(
        "delayed",
        `it is told${provided} only of a problem still open after ${formatDuration(delay_seconds)}`,
      );
    }
    const isInVain = asked && neverMeets(target, asked.type, knownAt(configuration, scope, asked.type));
    const never = isInVain ? ", which this type never meets here" : "";
    return provided ? hold("conditional", `only${provided}${never}`) : [];
  });
}

/** Whether someone would be told of the event by one of the targets that it is routed to. */
export function wouldTell(standing: Standing, scope: Scope, targets: EffectiveTarget[], asked: Asked): WouldTell {
  const known = knownAt(standing.configuration, scope, asked.type);
  const reached = targets.filter((target) => !neverMeets(target, asked.type, known));
  const holds = holdsOn(standing, scope, reached, asked);
  if (holds.length < reached.length) return "yes";
  return holds.every(({ state }) => BLOCKING.some((blocking) => blocking === state)) ? "no" : "perhaps";
}

type KnownScope = Record<string, string | undefined>;

export function neverMeets(target: EffectiveTarget, type: string, known?: KnownScope): boolean {
  return target.when !== undefined && outlookFor(target, type, known).passes === "never";
}

const MOST_OUTLOOKS = 1000;
const outlooksOf = memoize((_target: EffectiveTarget) => new Map<string, Outlook>());

/** Liquid is too slow to ask for each of 10,000 pairs, so those that the condition cannot tell apart share an answer. */
function outlookFor(target: EffectiveTarget, type: string, known: KnownScope = {}): Outlook {
  const outlooks = outlooksOf(target);
  if (outlooks.size >= MOST_OUTLOOKS) outlooks.clear();
  const seen = clausesFor(target, type).map((clause) => seenBy(clause, known));
  return getOrAdd(outlooks, JSON.stringify([type, Object.keys(known), seen]), () => outlookOf(target, type, known));
}

/** All that a clause can learn of the known values. One that compares with a text learns only how the two relate. */
function seenBy({ readings, comparison }: Clause, known: KnownScope): unknown[] {
  const read = Object.entries(known).filter(([member]) => readings.some(({ path }) => path === `scope.${member}`));
  return read.map(([, value]) => {
    if (value === undefined || !comparison) return value;
    return [value < comparison.text, value.includes(comparison.text), comparison.text.includes(value)];
  });
}

/** What a condition is sure to read in the `scope` of such an event. Only a source is sure to name no pair. */
export function knownAt(configuration: Configuration, scope: Scope, type: string): KnownScope {
  const pair = pairAt(configuration, scope);
  if (pair) return { pair_id: pair.uid, ...(pair.label && { pair_label: pair.label }) };
  const isPairless = configuration.sources.get(prefixOf(type))?.scope === scope;
  return isPairless ? { pair_id: undefined, pair_label: undefined } : {};
}

/** What depends on the event itself, as " if …". */
function provisoOf(target: EffectiveTarget, asked?: Asked): string {
  const { when, when_events, min_level } = target;
  const isOpen = when && (!asked || outlookFor(target, asked.type).passes !== "always");
  // A type outside the catalogue can come at any level.
  const mayBeBelow = belowLevel(
    min_level,
    { type: asked?.type ?? "", level: asked?.level ?? "quiet" },
    isForPerson(target),
  );
  return [
    isOpen && ` if ${when}${when_events && !asked ? ` (for ${when_events.join(", ")})` : ""}`,
    mayBeBelow && ` if its level is ${min_level === "urgent" ? min_level : `at least ${min_level}`}`,
  ]
    .filter(Boolean)
    .join(", and");
}
