import type { LaneSettings } from "@/lib/config/fields";
import { heldUntil, isHeld } from "../breaker";
import { destinationOf } from "../destination";
import { hasSlot, mustSettleFirst } from "./limits";
import { drainAfter, positionOf } from "./position";
import { addVerdict, type Delivery, KINDS, type Kind, type Lane, type Read, readAgain } from "./state";

/** What is read further ahead grows old in the heap, where it is dear to collect. */
const DEEPEST = 256;
const MOST_AT_ONCE = 2000;
const PRIORITY_DEPTH = 64;
const AHEAD = ["urgent", "priority"] as const;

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
  read.from = positionOf(lane, now);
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
  const found: Record<Kind, Delivery[]> = { urgent: [], ordinary: [], priority: [] };
  for (const delivery of reading.deliveries) {
    if (ordered && !held && delivery.retrying && delivery.due_at > now + 1) {
      lane.blockedUntil = delivery.due_at;
      unread.ordinary = true;
      break;
    }
    // On a held lane, a priority event that is not urgent goes ahead only for its first attempt.
    const ahead = delivery.urgent ? "urgent" : delivery.priority && !(held && delivery.retrying) && "priority";
    const kind = (!ordered && ahead) || "ordinary";
    found[kind].push(delivery);
    lane.taken.add(delivery.event_seq);
    const destination = destinationOf(setup.routing, setup.lane, delivery, now);
    if ("verdict" in destination) addVerdict(lane, destination.verdict);
    else lane.ready[kind].push({ delivery, target: destination.target });
  }
  const isFull = (kind: Kind): boolean => read[kind] > 0 && found[kind].length >= read[kind];
  lane.drain = drainAfter(lane, read, found);
  // Before it rests, a lane looks behind its position.
  for (const kind of KINDS) unread[kind] ||= isFull(kind) || (!!read.from && !lane.drain);
  if (read.ordinary === 0) return;

  lane.nextRetryAt = reading.next_retry_at ?? Infinity;
  // Aim to read as much as the lane sends in half a second.
  const elapsed = now - readAhead.lastReadAt;
  if (isFull("ordinary") && elapsed < 250) readAhead.depth = Math.min(read.ordinary * 4, DEEPEST);
  else if (elapsed > 1000) readAhead.depth = Math.ceil((readAhead.depth * 500) / elapsed);
  readAhead.lastReadAt = now;
}
