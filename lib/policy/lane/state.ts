import type { EffectiveTarget } from "@/lib/config/fields";
import type { HoldReason } from "@/lib/events/delivery";
import type { Summary } from "@/lib/payload/messages/message";
import { type Breaker, CLOSED } from "../breaker";
import type { Routable } from "../destination";
import type { Memory, Parcel } from "../summaries/memory";
import type { Held, Pile } from "../summaries/pile";
import type { Verdict } from "../verdict";
import type { LaneSetup } from "./setup";

/** A waiting delivery as the worker reads it. */
export interface Delivery extends Routable {
  priority: boolean;
  urgent: boolean;
  held?: Held;
  retrying: boolean;
  schema_version: number;
  due_at: number;
  /** The size of its event's text. */
  bytes: number;
  /** Its event, for `unpackEvent`. Empty when the event is too large to read ahead. */
  packed: string;
}

/** A delivery that has been resolved, and waits in memory for its request. */
export interface Ready {
  delivery: Delivery;
  target: EffectiveTarget;
  /** In a lane that gathers: what the request carries, with the events of the deliveries besides this one. */
  parcel?: Parcel;
  others?: number[];
  summary?: Summary;
}

/** One change to many deliveries. The lane's memory is stored with each, also with one that has no members. */
export interface Write {
  urgent: boolean;
  members: number[];
  change:
    | { hold: HoldReason; until: number; about?: string }
    | { recall: string[] }
    | { like: Verdict; attempts_allowed: number; retry_at?: number };
}

/** In the order in which they are sent. */
export const KINDS = ["urgent", "priority", "ordinary"] as const;
export type Kind = (typeof KINDS)[number];

/** A pass over a lane's deliveries by age. `after` is where it has come to: an `aged_from` and an `event_seq`. */
export interface Review {
  setup: LaneSetup;
  agedBefore: number;
  after: [string, number];
  startedAt: number;
  foundAny: boolean;
}

/** Leaves out the ordinary first attempts of earlier events, and of the other deliveries those that were due earlier. */
export interface Position {
  event_seq: number;
  due_at: Record<Kind, number>;
}

/** Read the lane's row, and at most this many deliveries of each kind. */
export interface Read {
  do: "read";
  now: number;
  held: boolean;
  ordered: boolean;
  ordinary: number;
  priority: number;
  urgent: number;
  from?: Position;
  /** The lane knows of no retry and no priority delivery. */
  plain?: boolean;
}

/** All that a worker knows about a lane that it leases. Times are epoch milliseconds. */
export class Lane {
  /** A lane that is leaving starts nothing more. What is in flight ends and is settled. */
  phase: "running" | "leaving" = "running";
  /**
   * One statement runs at a time, so that no two take the same delivery. It is `outdated` once ready deliveries that
   * it was told to skip have been put back. `failed` lasts until the next poll.
   */
  statement: "none" | "running" | "outdated" | "failed" = "none";

  /** From the lane's row, which is read before anything else while it is stale. */
  rowIsStale = true;
  fence?: number;
  breakerEpoch = -1;
  breaker: Breaker = CLOSED;

  /** The `event_seq` of each delivery that is ready, in flight or not yet settled. Reads skip these. */
  readonly taken = new Set<number>();
  readonly ready: Record<Kind, Ready[]> = { urgent: [], priority: [], ordinary: [] };
  readonly inFlight = { urgent: 0, priority: 0, ordinary: 0, bytes: 0 };
  /** While requests are in flight: when the last one ended, or else when the first began. */
  unansweredSince?: number;
  /** The verdicts for the next report. `unsettled` also counts those of a report that is being written. */
  verdicts: Verdict[] = [];
  unsettled = 0;

  /** Whether the database may hold deliveries that have not been read. */
  readonly unread = { urgent: true, priority: true, ordinary: true };
  readonly readAhead = { depth: 1, lastReadAt: 0 };
  /** Only while it drains a backlog. `startedAt` is when it last read from the start. */
  drain?: { kinds: Kind[]; position: Position; startedAt: number; readAt: number };
  /** When the rate limit lets the next request go. */
  nextSlotAt = 0;
  /** Until when the turn that it took in its service's pace is good, and when to ask for one again. */
  readonly turnUntil = { urgent: 0, priority: 0, ordinary: 0 };
  readonly nextTurnAt = { urgent: 0, priority: 0, ordinary: 0 };
  /** When a held lane may next try a priority event, and when it was last held. */
  nextTryAt = 0;
  lastHeldAt = 0;
  /** When the first retry that was not due at the last read will be. */
  nextRetryAt = Infinity;
  /** An ordered lane reads nothing before this time, because its oldest delivery is not due or not settled. */
  blockedUntil = 0;

  /** The retries to make due early, because the receiver works again. See `bringRetriesForward`. */
  bringForward?: "all" | "waited";
  /** A success has followed failures. The next poll acts on it, so a flaky receiver costs one statement a second. */
  recovered = false;

  /** The review that has a page left, when the next may begin, and the setup under which all was last reviewed. */
  review?: Review;
  nextReviewAt = 0;
  reviewedWhole?: LaneSetup;

  /** For a lane that gathers: the piles that are being read, with the events still to read, and what to write. */
  piles: Partial<Record<Kind, { pile: Pile<Ready>; unread: number[]; more: boolean }>> = {};
  writes: Write[] = [];
  memory?: Memory;

  constructor(public setup: LaneSetup) {}
}

/** Lets go of the ready deliveries. They are still in the database, where the next read finds them. */
export function putBack(lane: Lane): void {
  if (lane.statement === "running") lane.statement = "outdated";
  lane.piles = {};
  lane.drain = undefined;
  for (const kind of KINDS) {
    for (const { delivery } of lane.ready[kind].splice(0)) lane.taken.delete(delivery.event_seq);
  }
}

/** For when what was read ahead may no longer be what should go next. */
export function readAgain(lane: Lane): void {
  putBack(lane);
  for (const kind of KINDS) lane.unread[kind] = true;
}

export function addVerdict(lane: Lane, verdict: Verdict): void {
  lane.taken.add(verdict.event_seq);
  lane.verdicts.push(verdict);
  lane.unsettled++;
}
