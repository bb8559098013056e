import type { LaneSettings } from "@/lib/config/fields";
import { heldUntil, isHeld } from "../breaker";
import type { Kind, Lane } from "./state";

/** With the requests in flight, this is the most that a crash can make a lane send twice. */
const MOST_UNSETTLED = 500;
/** With this many bytes of events in flight, a lane starts no second request of a kind. */
const MOST_BYTES_IN_FLIGHT = 32 * 1024 * 1024;

export function mustSettleFirst(lane: Lane): boolean {
  return lane.unsettled >= MOST_UNSETTLED;
}

/** Priority events have one slot of their own, and may also use the others. A held lane has one for its probe. */
export function hasSlot({ inFlight, breaker }: Lane, { concurrency }: LaneSettings, kind: Kind, now: number): boolean {
  const single = (kind === "ordinary" && isHeld(breaker, now)) || inFlight.bytes >= MOST_BYTES_IN_FLIGHT;
  return inFlight[kind] < (single ? 1 : concurrency) && inFlight.ordinary + inFlight.priority <= concurrency;
}

/** The first moment at which a request of this kind may start: the latest of all that make it wait. */
export function notBefore(lane: Lane, kind: Kind): number {
  return Math.max(lane.nextSlotAt, kind === "ordinary" ? heldUntil(lane.breaker) : 0);
}
