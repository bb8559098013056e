import { type Breaker, CLOSED } from "@/lib/policy/breaker";
import type { Verdict } from "@/lib/policy/verdict";
import type { Hastening } from "@/lib/queue/lanes/breaker";
import { noTries, type Tries } from "@/lib/queue/report";
import { Holdings } from "./holdings";
import type { Services } from "./services";
import type { LaneSetup } from "./setup";

/**
 * A lane stops sending with this many results unwritten. With the requests in flight, it is the most
 * that a crash can make it send twice.
 */
const MOST_UNSETTLED = 500;

/** What a worker knows about one lane that it leases. `feed.ts` fills it, `send.ts` drains it, `runner.ts` drives both. */
export class Lane {
  readonly holdings = new Holdings();
  /** Both unknown until the first read. */
  fence?: number;
  breakerEpoch = -1;
  breaker: Breaker = CLOSED;
  /** The lane's own row has to be read before anything else. */
  stale = true;

  readonly flying = { ordinary: 0, priority: 0, bytes: 0 };
  /** While requests are in flight: when the last one ended, or else when the first began. */
  unansweredSince?: number;
  /** When the rate limit lets the next request go. */
  nextSlotAt = 0;

  /** What the database may hold that has not been read. */
  readonly unread = { ordinary: true, priority: true };
  /** When the next retry that was not due at the last read will be. */
  nextRetryAt = Infinity;
  /** In an ordered lane, nothing is read before this time, because the head is not due or not settled. */
  blockedUntil = 0;
  /** The retries that have yet to be made due, now that the receiver works again. */
  hasten?: Hastening;
  /** A success has followed failures. The next poll acts on it, so that a flaky receiver costs one sweep a second. */
  recovered = false;

  /** For the next report. */
  verdicts: Verdict[] = [];
  tries: Tries = noTries();

  constructor(
    readonly services: Services,
    readonly workerId: string,
    public setup: LaneSetup,
  ) {}

  get id(): number {
    return this.setup.lane.id;
  }

  get hasRoomForVerdicts(): boolean {
    return this.holdings.unsettled < MOST_UNSETTLED;
  }

  /** Under `drop_newest`, a delivery that has arrived takes a new event's place until it is settled. */
  get waitsForSettling(): boolean {
    const { max_backlog, overflow } = this.setup.settings ?? {};
    return !this.hasRoomForVerdicts || !!this.hasten || (max_backlog !== undefined && overflow === "drop_newest");
  }

  /** Drops what was read ahead, because it may no longer be what should go next. */
  readAgain(): void {
    this.holdings.putBackReady();
    this.unread.ordinary = true;
    this.unread.priority = true;
  }

  judge(verdict: Verdict): void {
    this.holdings.hold(verdict.event_seq);
    this.holdings.unsettled++;
    this.verdicts.push(verdict);
  }
}
