import { type Delivery, perRank, RANKS, type Rank, type Ready } from "./delivery";
import { type Drain, drainAfter, type Position } from "./position";

/** What is read further ahead grows old in the heap, where it is dear to collect. */
const DEEPEST = 256;

/** Read the lane's row, and at most this many deliveries of each rank. */
export interface Read extends Record<Rank, number> {
  do: "read";
  now: number;
  resting: boolean;
  ordered: boolean;
  from?: Position;
  /** For a lane that does not read ahead. Each rank's number is then that of the requests which could start. */
  forNow?: boolean;
}

/** The part of a lane that knows its deliveries: which are in memory, and whether the database may have more. */
export class Line {
  /** The `event_seq` of each delivery that is ready, in flight or not yet settled. Reads skip these. */
  readonly taken = new Set<number>();
  readonly ready = perRank<Ready[]>(() => []);
  /** Whether the database may hold deliveries that have not been read. */
  readonly unread = perRank(() => true);
  /** When the first delivery that was not due at the last read will be. */
  nextDueAt = Infinity;
  /** Nothing is read before this time: an ordered lane's oldest delivery is not due, or the last read was costly. */
  blockedUntil = 0;
  /** How many deliveries to read at once: about as many as the lane sends in half a second. */
  depth = 1;
  #lastReadAt = 0;
  /** Only while it drains a backlog. */
  drain?: Drain;

  mayHave(...ranks: Rank[]): void {
    for (const rank of ranks) this.unread[rank] = true;
  }

  /** The database has deliveries of exactly these ranks to send. */
  expect(ranks: Rank[]): void {
    for (const rank of RANKS) this.unread[rank] = ranks.includes(rank);
  }

  /** Lets go of the ready deliveries. They are still in the database, where the next read finds them. */
  putBack(): void {
    this.drain = undefined;
    for (const rank of RANKS) this.release(this.ready[rank].splice(0).map(({ delivery }) => delivery));
  }

  take(deliveries: { event_seq: number }[]): void {
    for (const { event_seq } of deliveries) this.taken.add(event_seq);
  }

  release(deliveries: { event_seq: number }[]): void {
    for (const { event_seq } of deliveries) this.taken.delete(event_seq);
  }

  add(rank: Rank, ready: Ready): void {
    this.taken.add(ready.delivery.event_seq);
    this.ready[rank].push(ready);
  }

  /** They stay taken until they are settled. */
  remove(rank: Rank, sent: Ready[]): void {
    const queue = this.ready[rank];
    // Unlike a filter, `shift` does not move the rest of the queue.
    if (sent.length === 1 && queue[0] === sent[0]) queue.shift();
    else {
      const gone = new Set(sent);
      this.ready[rank] = queue.filter((ready) => !gone.has(ready));
    }
  }

  block(until: number): void {
    this.blockedUntil = until;
  }

  dueAt(at: number | null): void {
    this.nextDueAt = at ?? Infinity;
  }

  /** Cleared now and not at the end: a hint that comes during the read is about rows that it may not see. */
  readBegan(read: Read): void {
    for (const rank of RANKS) if (read[rank] > 0) this.unread[rank] = false;
    if (read.ordinary > 0 && read.now >= this.nextDueAt) this.nextDueAt = Infinity;
  }

  /** Works out from what a read ahead found where the next begins, and how deep it goes. */
  readEnded(read: Read, found: Record<Rank, Delivery[]>): void {
    const isFull = (rank: Rank): boolean => read[rank] > 0 && found[rank].length >= read[rank];
    this.drain = drainAfter(this.drain, read, found);
    // Before it rests, a lane looks behind its position.
    for (const rank of RANKS) this.unread[rank] ||= isFull(rank) || (!!read.from && !this.drain);
    if (read.ordinary === 0) return;
    const elapsed = read.now - this.#lastReadAt;
    if (isFull("ordinary") && elapsed < 250) this.depth = Math.min(read.ordinary * 4, DEEPEST);
    else if (elapsed > 1000) this.depth = Math.ceil((this.depth * 500) / elapsed);
    this.#lastReadAt = read.now;
  }
}
