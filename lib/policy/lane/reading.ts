import type { LaneSettings } from "@/lib/config/fields";
import { heldUntil, isHeld } from "../breaker";
import { destinationOf } from "../destination";
import { hasSlot, mustSettleFirst } from "./limits";
import { addVerdict, type Delivery, type Lane, type Position, readAgain } from "./state";

/** What is read further ahead grows old in the heap, where it is dear to collect. */
const DEEPEST = 256;
const MOST_AT_ONCE = 2000;
const PRIORITY_DEPTH = 64;
/** A lane is draining while reads of this many come back full. */
const DRAINING_DEPTH = 64;
/** A replay, a move or a late commit can put a delivery behind a lane's position. It waits this long at most. */
const START_OVER_MS = 5000;
/** An event may commit after later ones, and no write lasts this long. An ordered lane's position stays behind all that is newer. */
const LATEST_COMMIT_MS = 30_000;
const AHEAD = ["urgent", "priority"] as const;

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

/** The deliveries, and what the lane's row said in the snapshot that they were read in. */
export interface Reading {
  fence: number;
  breaker_epoch: number;
  config_version: number;
  next_retry_at: number | null;
  deliveries: Delivery[];
}

export function nextRead(lane: Lane, settings: LaneSettings | undefined, now: number): Read | undefined {
  const ordered = settings?.ordered ?? false;
  const read: Read = { do: "read", now, held: isHeld(lane.breaker, now), ordered, ordinary: 0, priority: 0, urgent: 0 };
  if (lane.rowIsStale) return read;
  if (!settings || lane.setup.gathersFor) return undefined;
  if (lane.unread.ordinary || now >= lane.nextRetryAt) read.ordinary = ordinaryWanted(lane, settings, now);
  if (lane.position && now < lane.position.startedAt + START_OVER_MS) read.from = lane.position;
  read.plain = lane.nextRetryAt === Infinity && !AHEAD.some((kind) => lane.unread[kind]);
  for (const kind of AHEAD) if (!ordered && lane.ready[kind].length < PRIORITY_DEPTH / 2) read[kind] = PRIORITY_DEPTH;
  return read.ordinary > 0 || AHEAD.some((kind) => read[kind] > 0 && lane.unread[kind]) ? read : undefined;
}

function ordinaryWanted(lane: Lane, settings: LaneSettings, now: number): number {
  if (now < lane.blockedUntil || mustSettleFirst(lane)) return 0;
  const ready = lane.ready.ordinary.length;
  const slotIsFree = hasSlot(lane, settings, "ordinary", now);
  // A held lane reads one delivery, when its probe is due.
  if (isHeld(lane.breaker, now)) return Number(now >= heldUntil(lane.breaker) && ready === 0 && slotIsFree);
  const perRequest = settings.batch?.max_events ?? 1;
  if (settings.max_backlog) {
    // Overflow may take any delivery that is not in flight, so none is read before it can go.
    const canGo = slotIsFree && now >= lane.nextSlotAt && ready < perRequest;
    return canGo ? Math.min((settings.concurrency - lane.inFlight.ordinary) * perRequest - ready, MOST_AT_ONCE) : 0;
  }
  const depth = Math.max(lane.readAhead.depth, Math.min(2 * settings.concurrency * perRequest, MOST_AT_ONCE));
  return ready < depth / 2 ? depth : 0;
}

/** Resolves what a read found, and makes it ready or gives it a verdict. */
export function readEnded(lane: Lane, read: Read, reading: Reading): void {
  const { setup, unread, readAhead } = lane;
  const { now, held, ordered } = read;
  if (lane.statement === "outdated" || reading.config_version !== setup.routing.version) {
    readAgain(lane);
    return;
  }
  const found = { urgent: 0, ordinary: 0, priority: 0 };
  for (const delivery of reading.deliveries) {
    if (ordered && !held && delivery.retrying && delivery.due_at > now + 1) {
      lane.blockedUntil = delivery.due_at;
      unread.ordinary = true;
      break;
    }
    // On a held lane, a priority event that is not urgent goes ahead only for its first attempt.
    const ahead = delivery.urgent ? "urgent" : delivery.priority && !(held && delivery.retrying) && "priority";
    const kind = (!ordered && ahead) || "ordinary";
    found[kind]++;
    lane.taken.add(delivery.event_seq);
    const destination = destinationOf(setup.routing, setup.lane, delivery, now);
    if ("verdict" in destination) addVerdict(lane, destination.verdict);
    else lane.ready[kind].push({ delivery, target: destination.target });
  }
  for (const kind of AHEAD) if (read[kind] > 0 && found[kind] >= read[kind]) unread[kind] = true;
  if (read.ordinary === 0) return;

  const full = found.ordinary >= read.ordinary;
  unread.ordinary ||= full || Boolean(read.from);
  const drains = full && read.ordinary >= DRAINING_DEPTH;
  const startedAt = (read.from && lane.position?.startedAt) ?? now;
  lane.position = drains ? { ...positionAfter(read, reading.deliveries), startedAt } : undefined;
  lane.nextRetryAt = reading.next_retry_at ?? Infinity;
  // Aim to read as much as the lane sends in half a second.
  const elapsed = now - readAhead.lastReadAt;
  if (full && elapsed < 250) readAhead.depth = Math.min(read.ordinary * 4, DEEPEST);
  else if (elapsed > 1000) readAhead.depth = Math.ceil((readAhead.depth * 500) / elapsed);
  readAhead.lastReadAt = now;
}

/**
 * While any transaction is open on the server, the rows of what was sent stay in the index, and a read from the start
 * walks them all. First attempts come only when no more retries are due.
 */
function positionAfter({ from, now, ordered }: Read, deliveries: Delivery[]): Position {
  const newest = ordered ? now - LATEST_COMMIT_MS : Infinity;
  const first = deliveries.findLast(({ priority, retrying, due_at }) => !priority && !retrying && due_at < newest);
  if (first) return { event_seq: first.event_seq, due_at: now - START_OVER_MS };
  // The database has microseconds, which were rounded.
  return { event_seq: from?.event_seq ?? 0, due_at: (deliveries.at(-1)?.due_at ?? 1) - 1 };
}
