// While any transaction is open on the server, the rows of what was sent stay in the indexes, and a read from the start
// walks them all. So a lane that drains a backlog reads on from where it was.
import { type Delivery, KINDS, type Kind, type Lane, type Position, type Read } from "./state";

/** A kind is draining while reads of this many come back full. */
const DRAINING_DEPTH = 64;
/** A replay, a move or a late commit can put a delivery behind a lane's position. It waits this long at most. */
const START_OVER_MS = 5000;
/** An event may commit after later ones, and no write lasts this long. An ordered lane's position stays behind all that is newer. */
const LATEST_COMMIT_MS = 30_000;

export const START: Position = { event_seq: 0, due_at: { urgent: 0, priority: 0, ordinary: 0 } };

/** Nothing when the next read is to begin at the start. */
export function positionOf({ drain }: Lane, now: number): Position | undefined {
  return drain && now < drain.startedAt + START_OVER_MS ? drain.position : undefined;
}

export function drainAfter({ drain }: Lane, read: Read, found: Record<Kind, Delivery[]>): Lane["drain"] {
  const kinds = KINDS.filter((kind) =>
    read[kind] > 0 ? found[kind].length >= Math.max(read[kind], DRAINING_DEPTH) : drain?.kinds.includes(kind),
  );
  if (kinds.length === 0 || read.held) return undefined;
  const startedAt = drain && read.from ? drain.startedAt : read.now;
  return { kinds, position: positionAfter(read, found), startedAt, readAt: read.now };
}

function positionAfter(read: Read, found: Record<Kind, Delivery[]>): Position {
  const { from = START, now, ordered } = read;
  const newest = ordered ? now - LATEST_COMMIT_MS : Infinity;
  const first = found.ordinary.findLast(({ priority, retrying, due_at }) => !priority && !retrying && due_at < newest);
  // Ordinary first attempts come only when no more retries are due.
  const byTime = { ...found, ordinary: first ? [] : found.ordinary };
  const due_at = { ...from.due_at };
  for (const kind of KINDS) {
    // The database has microseconds, which were rounded.
    if (read[kind] > 0) due_at[kind] = Math.min(now - START_OVER_MS, ...byTime[kind].map(({ due_at }) => due_at - 1));
  }
  return { event_seq: first?.event_seq ?? from.event_seq, due_at };
}
