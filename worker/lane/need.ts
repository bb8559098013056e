import { memoize } from "@/lib/base/memoize";
import type { EffectiveTarget } from "@/lib/config/fields";
import { FORMATS } from "@/lib/payload/formats";
import type { Rank, Ready } from "@/lib/policy/lane/delivery";
import type { Need } from "./turns";

const LARGE_BYTES = 1024 * 1024;

const addressHasLiquid = ({ url, headers }: EffectiveTarget): boolean =>
  url.includes("{") || Object.values(headers).some((value) => value.includes("{"));

const hasLiquid = memoize((target: EffectiveTarget): boolean => !!target.template || addressHasLiquid(target));

/** What a request takes of the worker. Nothing for most: their events are small, and their targets have no Liquid. */
export function needOf(group: Ready[], rank: Rank): Need | undefined {
  const { target } = group[0] as Ready;
  const loads = group.some(({ delivery }) => !delivery.event);
  if (!loads && !hasLiquid(target)) return undefined;
  const priority = rank !== "ordinary";
  // A message is short, however large its event is.
  const isLarge =
    FORMATS[target.format].sends !== "message" && group.some(({ delivery }) => delivery.bytes > LARGE_BYTES);
  if (priority) return { loads, priority, pool: isLarge ? "largePriority" : "priority" };
  return { loads, priority, pool: isLarge ? "large" : "ordinary" };
}

/** What it takes to read an event for its words alone. */
export function needToWord(target: EffectiveTarget, loads: boolean, priority: boolean): Need | undefined {
  return loads || addressHasLiquid(target) ? { loads, priority, pool: priority ? "priority" : "ordinary" } : undefined;
}
