import type { LaneSettings } from "@/lib/config/fields";
import type { Outcome } from "@/lib/transport/outcome";
import { afterAttempt, asksForRest, type Breaker, CLOSED, restsUntil } from "../breaker";
import { perRank, RANKS, type Rank } from "./delivery";

/** Timers fire late. A rate-limited lane may make up this much of it. */
const TIMER_SLACK_MS = 2;
/** A pass that is not used soon would bunch with later ones. */
const PASS_MS = 1000;

export type StoredBreaker = Breaker & { breaker_epoch: number; last_attempt_at: number | null };

/** The part of a lane that says when a request may start: the breaker, the rate limit and the service's pace. */
export class Throttle {
  breaker: Breaker = CLOSED;
  breakerEpoch = -1;
  /** When the rate limit lets the next request go. */
  nextSlotAt = 0;
  /** When a resting lane may next try a priority event. */
  nextTryAt = 0;
  /** Until when its pass from the service's pace is good, and when to ask for one again. */
  readonly passUntil = perRank(() => 0);
  readonly #nextPassAt = perRank(() => 0);

  /** The first moment at which a request of this rank may start: the latest of all that make it wait. */
  notBefore(rank: Rank): number {
    const { breaker } = this;
    const ahead = Math.max(breaker.hold_until ?? 0, breaker.next_probe_at === null ? 0 : this.nextTryAt);
    return Math.max(this.nextSlotAt, this.#nextPassAt[rank], rank === "ordinary" ? restsUntil(breaker) : ahead);
  }

  breakerRead({ breaker_epoch, last_attempt_at, ...breaker }: StoredBreaker, rate?: number): void {
    this.breakerEpoch = breaker_epoch;
    this.breaker = breaker;
    // The rate holds across a change of worker.
    if (rate && last_attempt_at) this.nextSlotAt = Math.max(this.nextSlotAt, last_attempt_at + 1000 / rate);
  }

  /** A rate that has been raised or lifted applies at once. */
  settingsChanged(rate: number | undefined, now: number): void {
    this.nextSlotAt = Math.min(this.nextSlotAt, now + 1000 / (rate ?? 1));
    for (const rank of RANKS) this.#nextPassAt[rank] = 0;
  }

  /** `waitMs` is 0 if the lane got its pass. */
  paceAnswered(rank: Rank, waitMs: number, now: number): void {
    if (waitMs > 0) this.#nextPassAt[rank] = now + waitMs;
    else this.passUntil[rank] = now + PASS_MS;
  }

  began(rank: Rank, resting: boolean, settings: LaneSettings, now: number): void {
    this.passUntil[rank] = 0;
    if (resting && rank !== "ordinary") this.nextTryAt = now + settings.breaker_probe_seconds * 1000;
    const rate = settings.rate_limit_per_second;
    if (rate) this.nextSlotAt = Math.max(now - TIMER_SLACK_MS, this.nextSlotAt) + 1000 / rate;
  }

  answered(
    outcome: Outcome,
    settings: LaneSettings,
    request: { now: number; probe: boolean; ownEvent: boolean },
  ): void {
    this.breaker = afterAttempt(this.breaker, outcome, settings, request);
    if (asksForRest(outcome)) this.nextTryAt = request.now + settings.breaker_probe_seconds * 1000;
  }
}
