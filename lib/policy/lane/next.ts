import type { LaneSettings } from "@/lib/config/fields";
import { isResting, restsUntil } from "../breaker";
import { isExpired } from "../destination";
import { claimFor } from "../pace";
import { chooseBatch } from "./batch";
import { RANKS, type Rank, type Ready } from "./delivery";
import type { Lane, LaneStatement, Send } from "./lane";
import type { Read } from "./line";
import { positionOf } from "./position";

const MOST_AT_ONCE = 2000;
const PRIORITY_DEPTH = 64;
const AHEAD = ["urgent", "priority"] as const;

/** What a lane needs to know beyond itself. */
export interface Moment {
  now: number;
  leased: boolean;
  /** While results cannot be written, each further request could become a repeat. */
  canSettle: boolean;
  /** Whether the worker has the memory and the time for this request now. If not, it wakes the lane when it may have. */
  admits?(group: Ready[], rank: Rank): boolean;
}

/** Whatever happens to the lane ends a wait early. */
type Wait = { do: "wait"; until: number };
const SLEEP: Wait = { do: "wait", until: Infinity };

/** What the lane should do now. It changes nothing: the lane's methods record that an action began, and how it ended. */
export function nextAction(lane: Lane, { now, leased, canSettle, admits }: Moment): Send | LaneStatement | Wait {
  if (!leased || !canSettle || lane.leaving) return SLEEP;
  const settings = lane.setup.lane.state === "active" ? lane.setup.settings : undefined;
  const sending = settings ? nextSend(lane, settings, now, admits) : SLEEP;
  if (sending.do !== "wait") return sending;
  const statement = lane.statement === "none" && nextStatement(lane, settings, now);
  if (statement) return statement;

  const { line, throttle } = lane;
  const readTimes = [line.nextDueAt];
  if (!lane.setup.readsAhead) {
    readTimes.push(line.blockedUntil, ...RANKS.map((rank) => (line.unread[rank] ? throttle.notBefore(rank) : 0)));
  } else if (line.unread.ordinary || now >= line.nextDueAt) {
    readTimes.push(line.blockedUntil, restsUntil(throttle.breaker), throttle.nextSlotAt);
  }
  return { do: "wait", until: Math.min(sending.until, ...readTimes.filter((time) => time > now)) };
}

function nextSend(
  lane: Lane,
  settings: LaneSettings,
  now: number,
  admits: Moment["admits"],
): Send | LaneStatement | Wait {
  const { line, flight, throttle } = lane;
  const resting = isResting(throttle.breaker, now);
  let until = Infinity;
  for (const rank of RANKS) {
    const queue = line.ready[rank];
    if (queue.length === 0 || flight.mustSettleFirst || !hasRoom(lane, settings, rank, now)) continue;
    if (now < throttle.notBefore(rank)) {
      until = Math.min(until, throttle.notBefore(rank));
      if (resting) continue;
      break;
    }
    const first = queue[0] as Ready;
    const claim = now >= throttle.passUntil[rank] && claimFor(first.target, rank === "urgent");
    if (claim && lane.statement !== "none") break;
    if (claim) return { do: "askPace", rank, claim };
    const alone = resting || rank !== "ordinary";
    const chosen = first.message
      ? queue.filter(({ message }) => message === first.message)
      : alone
        ? [first]
        : chooseBatch(queue, settings, now);
    if ("until" in chosen) return { do: "wait", until: Math.min(until, chosen.until) };
    if (admits && !admits(chosen, rank)) break;

    const send: Send = { do: "send", rank, resting, settings, group: [], expired: [] };
    // A message was put together a moment ago, of deliveries that had not expired.
    const isTooOld = ({ delivery, target, message }: Ready): boolean => !message && isExpired(delivery, target, now);
    for (const ready of chosen) send[isTooOld(ready) ? "expired" : "group"].push(ready);
    return send;
  }
  return { do: "wait", until };
}

/**
 * Whether a request of this rank fits beside those in flight. On a resting lane the most urgent goes first. A probe
 * follows only just after that has failed, so that one event which the receiver cannot take does not keep the lane resting.
 */
function hasRoom({ line, flight, throttle }: Lane, settings: LaneSettings, rank: Rank, now: number): boolean {
  const resting = isResting(throttle.breaker, now);
  if (!flight.hasSlot(rank, settings.concurrency, resting)) return false;
  if (!resting || rank === "urgent") return true;
  if (rank === "priority") return line.ready.urgent.length + flight.requests.urgent === 0;
  if (flight.requests.urgent + flight.requests.priority > 0) return false;
  const noneAhead = line.ready.urgent.length + line.ready.priority.length === 0;
  return noneAhead || throttle.nextTryAt - now > 0.75 * settings.breaker_probe_seconds * 1000;
}

function nextStatement(lane: Lane, settings: LaneSettings | undefined, now: number): LaneStatement | undefined {
  const { flight, upkeep, throttle, setup } = lane;
  // A failure that is not yet written would be missed, and keep its long wait.
  if (upkeep.bringForward) return flight.unsettled > 0 ? undefined : { do: "bringForward", which: upkeep.bringForward };
  const resting = isResting(throttle.breaker, now);
  const read: Read = { do: "read", now, resting, ordered: !!settings?.ordered, urgent: 0, priority: 0, ordinary: 0 };
  if (lane.rowIsStale) return read;
  if (settings && (setup.readsAhead ? readsAhead : readsForNow)(lane, settings, read)) return read;
  return upkeep.review && !flight.mustSettleFirst ? { do: "review", review: upkeep.review } : undefined;
}

/** Fills in how many deliveries to read, and says whether to. */
function readsAhead(lane: Lane, settings: LaneSettings, read: Read): boolean {
  const { line } = lane;
  if (line.unread.ordinary || read.now >= line.nextDueAt) read.ordinary = ordinaryWanted(lane, settings, read);
  read.from = positionOf(line.drain, read.now);
  for (const rank of AHEAD)
    if (!read.ordered && line.ready[rank].length < PRIORITY_DEPTH / 2) read[rank] = PRIORITY_DEPTH;
  return read.ordinary > 0 || AHEAD.some((rank) => read[rank] > 0 && line.unread[rank]);
}

function ordinaryWanted({ line, flight, throttle }: Lane, settings: LaneSettings, { now, resting }: Read): number {
  if (now < line.blockedUntil || flight.mustSettleFirst) return 0;
  const ready = line.ready.ordinary.length;
  const slotIsFree = flight.hasSlot("ordinary", settings.concurrency, resting);
  // A resting lane reads one delivery, when its probe is due.
  if (resting) return Number(now >= restsUntil(throttle.breaker) && ready === 0 && slotIsFree);
  const perRequest = settings.batch?.max_events ?? 1;
  if (settings.max_backlog) {
    // Overflow may take any delivery that is not in flight, so none is read before it can go.
    const canGo = slotIsFree && now >= throttle.nextSlotAt && ready < perRequest;
    return canGo ? Math.min((settings.concurrency - flight.requests.ordinary) * perRequest - ready, MOST_AT_ONCE) : 0;
  }
  const depth = Math.max(line.depth, Math.min(2 * settings.concurrency * perRequest, MOST_AT_ONCE));
  return ready < depth / 2 ? depth : 0;
}

/** Asks only for requests that could start now. All that went before must be on record for that. */
function readsForNow(lane: Lane, settings: LaneSettings, read: Read): boolean {
  const { line, flight, throttle } = lane;
  const { now } = read;
  if (flight.unsettled > 0 || now < line.blockedUntil || RANKS.some((rank) => line.ready[rank].length > 0))
    return false;
  read.forNow = true;
  for (const rank of RANKS) read[rank] = Number(hasRoom(lane, settings, rank, now) && now >= throttle.notBefore(rank));
  if (read.ordinary > 0 && !read.resting) read.ordinary = Math.max(1, settings.concurrency - flight.total);
  return lane.changed || now >= line.nextDueAt || RANKS.some((rank) => read[rank] > 0 && line.unread[rank]);
}

/** Whether the lane is held up until its verdicts are written. Under `drop_newest` they count as backlog till then. */
export function waitsForSettling({ setup, flight, upkeep }: Lane): boolean {
  const { max_backlog, overflow } = setup.settings ?? {};
  const isCapped = max_backlog !== undefined && overflow === "drop_newest";
  return flight.mustSettleFirst || !!upkeep.bringForward || !setup.readsAhead || isCapped;
}
