// While any transaction is open on the server, the rows of what was sent stay in the indexes, and a read from the start
// walks them all. So a lane that drains a backlog reads on from where it was.
import { type Delivery, RANKS, type Rank } from "./delivery";

/** A rank is draining while reads of this many come back full. */
const DRAINING_DEPTH = 64;
/** A replay, a move or a late commit can put a delivery behind a lane's position. It waits this long at most. */
const START_OVER_MS = 5000;
/** An event may commit after later ones, and no write lasts this long. Where that matters, the position stays behind it. */
const LATEST_COMMIT_MS = 30_000;

/** Leaves out the ordinary first attempts of earlier events, and of the other deliveries those that were due earlier. */
export interface Position {
  event_seq: number;
  due_at: Record<Rank, number>;
}

export interface Drain {
  ranks: Rank[];
  position: Position;
  /** When it last read from the start. */
  startedAt: number;
}

type Asked = Record<Rank, number> & { now: number; resting: boolean; ordered: boolean; from?: Position };

export const START: Position = { event_seq: 0, due_at: { urgent: 0, priority: 0, ordinary: 0 } };

/** Nothing when the next read is to begin at the start. */
export function positionOf(drain: Drain | undefined, now: number): Position | undefined {
  return drain && now < drain.startedAt + START_OVER_MS ? drain.position : undefined;
}

export function drainAfter(drain: Drain | undefined, read: Asked, found: Record<Rank, Delivery[]>): Drain | undefined {
  const ranks = RANKS.filter((rank) =>
    read[rank] > 0 ? found[rank].length >= Math.max(read[rank], DRAINING_DEPTH) : drain?.ranks.includes(rank),
  );
  if (ranks.length === 0 || read.resting) return undefined;
  const startedAt = drain && read.from ? drain.startedAt : read.now;
  return { ranks, position: positionAfter(read, found), startedAt };
}

function positionAfter(read: Asked, found: Record<Rank, Delivery[]>): Position {
  const { from = START, now, ordered } = read;
  const committed = now - LATEST_COMMIT_MS;
  const newest = ordered ? committed : Infinity;
  const first = found.ordinary.findLast(({ priority, retrying, due_at }) => !priority && !retrying && due_at < newest);
  // Ordinary first attempts come only when no more retries are due.
  const byTime = { ...found, ordinary: first ? [] : found.ordinary };
  const due_at = { ...from.due_at };
  for (const rank of RANKS) {
    // The database has microseconds, which were rounded.
    if (read[rank] > 0) due_at[rank] = Math.min(committed, ...byTime[rank].map(({ due_at }) => due_at - 1));
  }
  return { event_seq: first?.event_seq ?? from.event_seq, due_at };
}
