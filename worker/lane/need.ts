import type { EffectiveTarget } from "@/lib/config/fields";
import { FORMATS } from "@/lib/payload/formats";
import type { Kind, Ready } from "@/lib/policy/lane/state";
import type { Need } from "./turns";

const LARGE_BYTES = 1024 * 1024;

const addressHasLiquid = ({ url, headers }: EffectiveTarget): boolean =>
  url.includes("{") || Object.values(headers).some((value) => value.includes("{"));

const withLiquid = new WeakMap<EffectiveTarget, boolean>();

function hasLiquid(target: EffectiveTarget): boolean {
  if (!withLiquid.has(target)) withLiquid.set(target, !!target.template || addressHasLiquid(target));
  return withLiquid.get(target) as boolean;
}

/** What a request takes of the worker. Nothing for most: their events are small, and their targets have no Liquid. */
export function needOf(group: Ready[], kind: Kind): Need | undefined {
  const { target } = group[0] as Ready;
  const loads = group.some(({ delivery }) => !delivery.packed);
  if (!loads && !hasLiquid(target)) return undefined;
  const priority = kind !== "ordinary";
  // A message is short, however large its event is.
  const isLarge =
    FORMATS[target.format].sends !== "message" && group.some(({ delivery }) => delivery.bytes > LARGE_BYTES);
  if (priority) return { loads, priority, pool: isLarge ? "largePriority" : "priority" };
  return { loads, priority, pool: isLarge ? "large" : "ordinary" };
}

/** What it takes to add a delivery to a pile, which keeps only its words. */
export function needToPile({ delivery, target }: Ready): Need | undefined {
  const { packed, priority } = delivery;
  if (packed && !addressHasLiquid(target)) return undefined;
  return { loads: !packed, priority, pool: priority ? "priority" : "ordinary" };
}
