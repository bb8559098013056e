import type { LaneHintKind } from "@/lib/base/db/notify";
import type { LaneSettings } from "@/lib/config/fields";
import { heldUntil } from "@/lib/policy/breaker";
import { isExpired } from "@/lib/policy/destination";
import { hastenRetries } from "@/lib/queue/lanes/breaker";
import type { Sighted } from "@/lib/queue/lanes/survey";
import { type LaneReport, noTries } from "@/lib/queue/report";
import type { Reporter } from "../settler";
import { Feed } from "./feed";
import type { Lane } from "./lane";
import { Review } from "./review";
import { sendReady } from "./send";
import { setupOf } from "./setup";

/** Timers cannot be longer than about 24 days, and waking early costs nothing. */
const LONGEST_SLEEP_MS = 3_600_000;

/** Drives one lane. Whatever happens to it ends in `step`, which does all that can be done at that moment. */
export class LaneRunner implements Reporter {
  readonly #lane: Lane;
  readonly #feed: Feed;
  readonly #review: Review;
  readonly #onLost: () => void;
  #winding = false;
  /** A lane runs one statement at a time, so that no two of them can take the same delivery. */
  #querying = false;
  /** After a failed statement, until the next poll. */
  #resting = false;
  #timer?: NodeJS.Timeout;
  #timerAt = Infinity;

  constructor(lane: Lane, onLost: () => void) {
    this.#lane = lane;
    this.#feed = new Feed(lane);
    this.#review = new Review(lane);
    this.#onLost = onLost;
  }

  get idle(): boolean {
    return this.#lane.holdings.size === 0 && !this.#querying;
  }

  get unreported(): number {
    return this.#lane.verdicts.length;
  }

  get unansweredSince(): number | undefined {
    return this.#lane.unansweredSince;
  }

  hinted(kind: LaneHintKind): void {
    const lane = this.#lane;
    if (kind === "breaker") this.#distrust();
    lane.unread.ordinary = true;
    lane.unread.priority ||= kind === "priority";
    this.#step();
  }

  /** The routing is about to change. Nothing more goes out until a read has seen the new one. */
  rerouted(): void {
    if (!this.idle) this.#lane.readAgain();
  }

  polled({ breaker_epoch, due, urgent, oldest_aged_from }: Sighted): void {
    const lane = this.#lane;
    this.#resting = false;
    this.#followRouting();
    if (breaker_epoch > lane.breakerEpoch) this.#distrust();
    lane.unread.ordinary ||= due;
    lane.unread.priority ||= urgent;
    if (lane.recovered && lane.breaker.breaker_failures === 0) {
      lane.recovered = false;
      lane.hasten ??= "waited";
    }
    const now = lane.services.clock.now();
    // A review passes over what was read ahead.
    if (lane.holdings.ready.some(({ delivery, target }) => isExpired(delivery, target, now))) lane.readAgain();
    this.#review.consider(oldest_aged_from, now);
    if (lane.blockedUntil !== Infinity) lane.blockedUntil = 0;
    this.#step();
  }

  /** Starts nothing more. What is in flight lands and is settled. */
  windDown(): void {
    this.#winding = true;
    this.#lane.holdings.putBackReady();
    clearTimeout(this.#timer);
  }

  report(): LaneReport {
    const lane = this.#lane;
    const { id, fence = 0, breakerEpoch, breaker, tries, verdicts } = lane;
    lane.tries = noTries();
    lane.verdicts = [];
    return { lane: { id, fence, breaker_epoch: breakerEpoch }, breaker, tries, verdicts };
  }

  settled({ verdicts }: LaneReport): void {
    const lane = this.#lane;
    lane.holdings.release(verdicts);
    lane.holdings.unsettled -= verdicts.length;
    if (!lane.verdicts.some(({ state }) => state === "retrying")) lane.blockedUntil = 0;
    // A read learns when those retries are due. One that is under way has skipped them.
    if (verdicts.some(({ state }) => state === "retrying")) lane.unread.ordinary = true;
    this.#step();
  }

  lost(): void {
    this.windDown();
    this.#onLost();
  }

  /** Someone else may have written the lane's row, and its deliveries with it. */
  #distrust(): void {
    this.#lane.readAgain();
    this.#lane.stale = true;
  }

  #followRouting(): void {
    const lane = this.#lane;
    const { routing } = lane.services;
    if (routing === lane.setup.routing) return;
    lane.setup = setupOf(routing, routing.lanesById.get(lane.id) ?? lane.setup.lane);
    // A rate that has been raised or lifted applies at once.
    const rate = lane.setup.settings?.rate_limit_per_second ?? 1;
    lane.nextSlotAt = Math.min(lane.nextSlotAt, lane.services.clock.now() + 1000 / rate);
    lane.readAgain();
  }

  readonly #step = (): void => {
    const lane = this.#lane;
    const { clock, settler } = lane.services;
    if (!this.#winding && lane.services.leased() && !settler.failing) {
      this.#followRouting();
      const now = clock.now();
      const settings = lane.setup.lane.state === "active" ? lane.setup.settings : undefined;
      if (now >= lane.nextRetryAt) {
        lane.nextRetryAt = Infinity;
        lane.unread.ordinary = true;
      }
      if (settings) this.#sleepUntil(now, sendReady(lane, settings, now, this.#step));
      if (!this.#querying && !this.#resting) this.#query(settings, now);
    }
    if (lane.verdicts.length > 0) settler.soon(this, lane.waitsForSettling);
  };

  #query(settings: LaneSettings | undefined, now: number): void {
    const statement = this.#nextStatement(settings, now);
    if (!statement) return;
    this.#querying = true;
    statement
      .catch((error) => {
        this.#lane.services.logFailure(error);
        this.#distrust();
        this.#resting = true;
      })
      .finally(() => {
        this.#querying = false;
        if (this.#winding) this.#lane.holdings.putBackReady();
        this.#step();
      });
  }

  #nextStatement(settings: LaneSettings | undefined, now: number): Promise<void> | undefined {
    const lane = this.#lane;
    if (lane.hasten && lane.fence !== undefined) {
      // A failure that is written later would bring its long wait with it.
      if (lane.holdings.unsettled > 0) return undefined;
      const which = lane.hasten;
      const more = hastenRetries(
        lane.services.ctx.db.hot.sql,
        { id: lane.id, fence: lane.fence },
        which,
        lane.holdings.events(),
      );
      return more.then((again) => {
        if (!again && lane.hasten === which) lane.hasten = undefined;
        lane.unread.ordinary = true;
      });
    }
    const want = lane.stale ? { ordinary: 0, priority: 0 } : settings && this.#feed.want(settings, now);
    if (want) return this.#feed.read(want).then((ours) => (ours ? undefined : this.lost()));
    return this.#review.underWay && lane.hasRoomForVerdicts ? this.#review.nextPage() : undefined;
  }

  #sleepUntil(now: number, sendAt: number): void {
    const lane = this.#lane;
    let at = Math.min(sendAt, lane.nextRetryAt);
    if (lane.unread.ordinary) {
      for (const time of [heldUntil(lane.breaker), lane.blockedUntil, lane.nextSlotAt]) {
        if (time > now) at = Math.min(at, time);
      }
    }
    if (at >= this.#timerAt) return;
    clearTimeout(this.#timer);
    this.#timerAt = at;
    this.#timer = setTimeout(
      () => {
        this.#timerAt = Infinity;
        this.#step();
      },
      Math.min(Math.ceil(at - now), LONGEST_SLEEP_MS),
    );
  }
}
