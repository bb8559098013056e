import type { LaneEntry } from "@/lib/config/routing";
import { isHeld } from "../breaker";
import { destinationOf, type Routable } from "../destination";
import { addVerdict, type Lane, type Review } from "./state";

/** After a review that found nothing, the next waits this many times as long as that one took. */
const REST_FACTOR = 50;
/** Later than any delivery, and a time that Postgres can hold. */
const EVERYTHING = 2 ** 47;

/**
 * Begins a review if there is a reason for one. A review sends nothing. It finds the deliveries that must not wait
 * for their turn: they are too old, belong in another lane by now, or have no target any more.
 */
export function considerReview(lane: Lane, oldestAgedFrom: number, now: number): void {
  const { setup } = lane;
  if (lane.review || lane.fence === undefined || (setup.settings && setup.lane.state === "paused")) return;
  const stalled = isHeld(lane.breaker, now) || lane.blockedUntil > now;
  const mayBeMisplaced = setup.sharesName && stalled && lane.reviewedWhole !== setup;
  const agedBefore = !setup.settings || mayBeMisplaced ? EVERYTHING : ageLimit(setup.lane, setup.shortestAgeMs, now);
  if (agedBefore < oldestAgedFrom || now < lane.nextReviewAt) return;
  lane.review = { setup, agedBefore, after: ["-infinity", 0], startedAt: now, foundAny: false };
}

/** What has waited since before this time is older than `ageMs`. The lane's pauses do not count. */
function ageLimit({ pauses }: LaneEntry, ageMs: number, now: number): number {
  return (pauses ?? []).reduceRight((limit, [from, to]) => (to > limit ? limit - (to - from) : limit), now - ageMs);
}

/** Judges one page. `after` is where the next begins, if there is one. */
export function pageRead(
  lane: Lane,
  review: Review,
  page: Routable[],
  after: Review["after"] | null,
  now: number,
): void {
  const { setup, agedBefore, startedAt } = review;
  let { foundAny } = review;
  for (const delivery of page) {
    const destination = destinationOf(setup.routing, setup.lane, delivery, now);
    if ("verdict" in destination) addVerdict(lane, destination.verdict);
    foundAny ||= "verdict" in destination;
  }
  if (after) lane.review = { ...review, after, foundAny };
  else if (agedBefore === EVERYTHING) lane.reviewedWhole = setup;
  else if (!foundAny) lane.nextReviewAt = now + (now - startedAt) * REST_FACTOR;
}
