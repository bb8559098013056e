import type { LaneEntry } from "@/lib/config/routing";
import type { LaneSetup } from "./setup";

/** After a review that found nothing, the next waits this many times as long as that one took. */
const REST_FACTOR = 50;
/** Later than any delivery, and a time that Postgres can hold. */
const EVERYTHING = 2 ** 47;

/**
 * A pass over a lane's deliveries by age. It sends nothing, and finds those that must not wait until they are next: they
 * are too old, belong in another lane by now, or have no target any more. `after` is an `aged_from` and an `event_seq`.
 */
export interface LaneReview {
  setup: LaneSetup;
  agedBefore: number;
  after: [string, number];
  startedAt: number;
  foundAny: boolean;
}

/** The part of a lane that remembers what is to be done to deliveries that are not next in line. */
export class Upkeep {
  /** The retries to make due early, because the receiver works again. See `bringRetriesForward`. */
  bringForward?: "all" | "waited";
  #recovered = false;
  /** The review that has a page left, when the next may begin, and the setup under which all was last reviewed. */
  review?: LaneReview;
  #nextReviewAt = 0;
  #reviewedWhole?: LaneSetup;

  breakerClosed(): void {
    this.bringForward = "all";
  }

  /** A success has followed failures. The next poll acts on it, so a flaky receiver costs one statement a second. */
  recovered(): void {
    this.#recovered = true;
  }

  stillWorks(): void {
    if (this.#recovered) this.bringForward ??= "waited";
    this.#recovered = false;
  }

  broughtForward(which: "all" | "waited"): void {
    if (this.bringForward === which) this.bringForward = undefined;
  }

  /** Begins a review if there is a reason for one. A `stalled` lane does not come to its deliveries by itself. */
  considerReview(setup: LaneSetup, stalled: boolean, oldestAgedFrom: number, now: number): void {
    if (this.review || (setup.settings && setup.lane.state === "paused")) return;
    const mayBeMisplaced = setup.sharesName && stalled && this.#reviewedWhole !== setup;
    const agedBefore = !setup.settings || mayBeMisplaced ? EVERYTHING : ageLimit(setup.lane, setup.shortestAgeMs, now);
    if (agedBefore < oldestAgedFrom || now < this.#nextReviewAt) return;
    this.review = { setup, agedBefore, after: ["-infinity", 0], startedAt: now, foundAny: false };
  }

  pageBegan(): void {
    this.review = undefined;
  }

  /** `after` is where the next page begins, if there is one. */
  pageEnded(review: LaneReview, found: boolean, after: LaneReview["after"] | null, now: number): void {
    const foundAny = review.foundAny || found;
    if (after) this.review = { ...review, after, foundAny };
    else if (review.agedBefore === EVERYTHING) this.#reviewedWhole = review.setup;
    else if (!foundAny) this.#nextReviewAt = now + (now - review.startedAt) * REST_FACTOR;
  }
}

/** What has waited since before this time is older than `ageMs`. The lane's pauses do not count. */
function ageLimit({ pauses }: LaneEntry, ageMs: number, now: number): number {
  return (pauses ?? []).reduceRight((limit, [from, to]) => (to > limit ? limit - (to - from) : limit), now - ageMs);
}
