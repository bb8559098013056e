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

export function requestsInFlight({ inFlight }: Lane): number {
  return inFlight.urgent + inFlight.priority + inFlight.ordinary;
}

/** Urgent and other priority events each have one slot of their own, and may also use the others. A held lane has one for each kind. */
export function hasSlot(lane: Lane, { concurrency }: LaneSettings, kind: Kind, now: number): boolean {
  const { inFlight, breaker } = lane;
  if (kind === "urgent" && inFlight.urgent === 0) return true;
  const single = isHeld(breaker, now) || inFlight.bytes >= MOST_BYTES_IN_FLIGHT;
  return inFlight[kind] < (single ? 1 : concurrency) && requestsInFlight(lane) <= concurrency;
}

/** The first moment at which a request of this kind may start: the latest of all that make it wait. */
export function notBefore(lane: Lane, kind: Kind): number {
  const { breaker } = lane;
  const ahead = Math.max(breaker.hold_until ?? 0, breaker.next_probe_at === null ? 0 : lane.nextTryAt);
  return Math.max(lane.nextSlotAt, lane.nextTurnAt[kind], kind === "ordinary" ? heldUntil(breaker) : ahead);
}

/**
 * On a held lane the most urgent goes first. A probe follows only just after that has failed, so that one event
 * which the receiver cannot take does not keep the lane held.
 */
export function probeMayGo(lane: Lane, { breaker_probe_seconds }: LaneSettings, now: number): boolean {
  if (lane.inFlight.urgent + lane.inFlight.priority > 0) return false;
  const noneAhead = lane.ready.urgent.length + lane.ready.priority.length === 0;
  return noneAhead || lane.nextTryAt - now > 0.75 * breaker_probe_seconds * 1000;
}
