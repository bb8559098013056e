import type { LaneSettings } from "@/lib/config/fields";
import type { Routing } from "@/lib/config/routing";
import { isOwn } from "@/lib/events/catalogue/catalogue";
import { isOpen, isResting } from "../breaker";
import { destinationOf, isExpired, type Routable } from "../destination";
import type { PaceClaim } from "../pace";
import { type Attempt, type Verdict, verdictUnsent } from "../verdict";
import { type Delivery, perRank, RANKS, type Rank, type Ready } from "./delivery";
import { Flight } from "./flight";
import { Line, type Read } from "./line";
import { type LaneSetup, setupOf } from "./setup";
import { type StoredBreaker, Throttle } from "./throttle";
import { type LaneReview, Upkeep } from "./upkeep";

/** One request for `group`, unless that is empty. `expired` came up with it, but are too old to go. */
export interface Send {
  do: "send";
  rank: Rank;
  resting: boolean;
  settings: LaneSettings;
  group: Ready[];
  expired: Ready[];
}

export type LaneStatement =
  | Read
  | { do: "askPace"; rank: Rank; claim: PaceClaim }
  | { do: "bringForward"; which: "all" | "waited" }
  | { do: "review"; review: LaneReview };

/** What the poll saw of a lane in which something waits. */
export interface Surveyed {
  breaker_epoch: number;
  due: boolean;
  priority_due: boolean;
  oldest_aged_from: number;
}

/** What the lane's row said in the snapshot of a read. */
export interface RowAsRead {
  fence: number;
  breaker_epoch: number;
  config_version: number;
}

export interface ReadAhead extends RowAsRead {
  next_due_at: number | null;
  deliveries: Delivery[];
}

/** What a read gives a lane that does not read ahead. */
export interface NextRequests extends RowAsRead {
  requests: { rank: Rank; group: Ready[] }[];
  /** On deliveries that do not go now. */
  verdicts: Verdict[];
  /** The ranks that have a request waiting for the lane to take one. */
  waiting: Rank[];
  next_due_at: number | null;
  rest_until: number;
}

/**
 * All that a worker knows about a lane that it leases, with a method for each thing that can happen to it. Only a
 * part's own methods change that part. Times are epoch milliseconds.
 */
export class Lane {
  readonly line: Readonly<Line> = new Line();
  readonly flight: Readonly<Flight> = new Flight();
  readonly throttle: Readonly<Throttle> = new Throttle();
  readonly upkeep: Readonly<Upkeep> = new Upkeep();

  /** A lane that is leaving starts nothing more. What is in flight ends and is settled. */
  leaving = false;
  /**
   * One statement runs at a time, so that no two take the same delivery. It is `outdated` once ready deliveries that
   * it was told to skip have been put back. `failed` lasts until the next poll.
   */
  statement: "none" | "running" | "outdated" | "failed" = "none";
  /** The lane's row is read before anything else while it is stale. */
  rowIsStale = true;
  fence?: number;
  /** For a lane that does not read ahead: something has happened since the last read, so its answer may differ. */
  changed = true;

  constructor(public setup: LaneSetup) {}

  /** For when what was read ahead may no longer be what should go next. */
  readAgain(): void {
    if (this.statement === "running") this.statement = "outdated";
    this.line.putBack();
    this.#mayHave(...RANKS);
  }

  /** Someone else may have written the lane's row, and its deliveries with it. */
  rowChanged(): void {
    this.readAgain();
    this.rowIsStale = true;
  }

  routingChanged(routing: Routing, now: number): void {
    this.setup = setupOf(routing, routing.lanesById.get(this.setup.lane.id) ?? this.setup.lane);
    this.throttle.settingsChanged(this.setup.settings?.rate_limit_per_second, now);
    this.readAgain();
  }

  queued(priority: boolean): void {
    if (priority) this.#mayHave(...RANKS);
    else this.#mayHave("ordinary");
  }

  polled({ breaker_epoch, due, priority_due, oldest_aged_from }: Surveyed, now: number): void {
    const { line, throttle, upkeep, setup } = this;
    if (this.statement === "failed") this.statement = "none";
    if (breaker_epoch > throttle.breakerEpoch) this.rowChanged();
    if (due) this.#mayHave("ordinary");
    if (priority_due) this.#mayHave("urgent", "priority");
    if (throttle.breaker.breaker_failures === 0) upkeep.stillWorks();
    // A review skips ready deliveries, so those that have expired are put back for it. A message must not grow old either.
    const isOld = ({ delivery, target, message }: Ready): boolean => !!message || isExpired(delivery, target, now);
    if (RANKS.some((rank) => line.ready[rank].some(isOld))) this.readAgain();
    const stalled = isResting(throttle.breaker, now) || line.blockedUntil > now;
    if (this.fence !== undefined) upkeep.considerReview(setup, stalled, oldest_aged_from, now);
    if (line.blockedUntil !== Infinity) line.block(0);
  }

  leave(): void {
    this.leaving = true;
    this.readAgain();
  }

  statementBegan(statement: LaneStatement): void {
    this.statement = "running";
    if (statement.do === "review") this.upkeep.pageBegan();
    if (statement.do !== "read") return;
    this.rowIsStale = false;
    this.changed = false;
    this.line.readBegan(statement);
  }

  statementEnded(failed: boolean): void {
    if (failed) this.rowChanged();
    this.statement = failed ? "failed" : "none";
  }

  /** False if the lane has changed hands since its first read. */
  owns(fence: number): boolean {
    this.fence ??= fence;
    return fence === this.fence;
  }

  breakerRead(stored: StoredBreaker): void {
    this.throttle.breakerRead(stored, this.setup.settings?.rate_limit_per_second);
    this.readAgain();
  }

  /** Resolves what a read found, and makes it ready or gives it a verdict. */
  readEnded(read: Read, result: ReadAhead | NextRequests): void {
    if (this.statement === "outdated" || result.config_version !== this.setup.routing.version) this.readAgain();
    else if ("deliveries" in result) this.#readAhead(read, result);
    else {
      const { requests, verdicts, waiting, next_due_at, rest_until } = result;
      for (const { rank, group } of requests) for (const ready of group) this.line.add(rank, ready);
      this.#judged(verdicts);
      this.line.expect(waiting);
      this.line.dueAt(next_due_at);
      this.line.block(rest_until);
    }
  }

  #readAhead(read: Read, { deliveries, next_due_at }: ReadAhead): void {
    const { line, setup } = this;
    const { now, resting, ordered } = read;
    const found = perRank<Delivery[]>(() => []);
    for (const delivery of deliveries) {
      if (ordered && !resting && delivery.retrying && delivery.due_at > now + 1) {
        line.block(delivery.due_at);
        line.mayHave("ordinary");
        break;
      }
      // On a resting lane, a priority event that is not urgent goes ahead only for its first attempt.
      const ahead = delivery.urgent ? "urgent" : delivery.priority && !(resting && delivery.retrying) && "priority";
      const rank = (!ordered && ahead) || "ordinary";
      found[rank].push(delivery);
      const destination = destinationOf(setup.routing, setup.lane, delivery, now);
      if ("verdict" in destination) this.#judged([destination.verdict]);
      else line.add(rank, { delivery, target: destination.target });
    }
    line.readEnded(read, found);
    if (read.ordinary > 0) line.dueAt(next_due_at);
  }

  paceAnswered(rank: Rank, waitMs: number, now: number): void {
    this.throttle.paceAnswered(rank, waitMs, now);
    if (waitMs > 0 && !this.setup.readsAhead) this.readAgain();
  }

  broughtForward(which: "all" | "waited", more: boolean): void {
    if (!more) this.upkeep.broughtForward(which);
    this.#mayHave("ordinary", "urgent");
  }

  pageRead(review: LaneReview, page: Routable[], after: LaneReview["after"] | null, now: number): void {
    const destinations = page.map((delivery) => destinationOf(review.setup.routing, review.setup.lane, delivery, now));
    const verdicts = destinations.flatMap((destination) => ("verdict" in destination ? destination.verdict : []));
    this.#judged(verdicts);
    this.upkeep.pageEnded(review, verdicts.length > 0, after, now);
  }

  sendBegan({ rank, resting, settings, group, expired }: Send, now: number): void {
    this.line.remove(rank, expired.length > 0 ? [...group, ...expired] : group);
    this.#judged(expired.map(({ delivery }) => verdictUnsent(delivery, "expired")));
    if (group.length === 0) return;
    this.throttle.began(rank, resting, settings, now);
    this.flight.began(rank, group, now);
  }

  /** There is no `attempt` when no request was made, and there are no verdicts when the events could not be read. */
  sendEnded(send: Send, verdicts: Verdict[], attempt: Attempt | undefined, now: number): void {
    const { line, throttle, upkeep } = this;
    this.flight.ended(send.rank, send.group, now);
    this.#judged(verdicts);
    if (verdicts.length === 0) {
      line.release(send.group.map(({ delivery }) => delivery));
      this.readAgain();
      // The next poll finds them again. Reading at once could fail in a loop.
      this.changed = false;
      line.expect([]);
    }
    if (!attempt) return;

    const before = throttle.breaker;
    const settings = this.setup.settings ?? send.settings;
    const probe = send.resting && send.rank === "ordinary";
    const ownEvent = send.group.every(({ delivery }) => isOwn(delivery.type));
    throttle.answered(attempt.outcome, settings, { now, probe, ownEvent });
    if (isOpen(before) && !isOpen(throttle.breaker)) upkeep.breakerClosed();
    else if (attempt.outcome.delivered && before.breaker_failures > 0) upkeep.recovered();
    const blocks = settings.ordered && verdicts.some(isRetry);
    if (blocks) line.block(Infinity);
    if (blocks || send.resting || upkeep.bringForward || isResting(throttle.breaker, now)) this.readAgain();
  }

  settled(verdicts: Verdict[]): void {
    const { line, flight } = this;
    line.release(verdicts);
    flight.settled(verdicts.length);
    this.changed = true;
    if (line.blockedUntil === Infinity && !flight.verdicts.some(isRetry)) line.block(0);
    // Only a new read learns when those retries are due: one that is under way has skipped them.
    if (verdicts.some(isRetry)) this.#mayHave("ordinary", "urgent");
  }

  #mayHave(...ranks: Rank[]): void {
    this.changed = true;
    this.line.mayHave(...ranks);
  }

  #judged(verdicts: Verdict[]): void {
    this.line.take(verdicts);
    this.flight.judged(verdicts);
  }
}

const isRetry = ({ state }: Verdict): boolean => state === "retrying";
