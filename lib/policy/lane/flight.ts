import type { Verdict } from "../verdict";
import { perRank, type Rank, type Ready } from "./delivery";

/** With this many bytes of events in flight, a lane starts no second request of a rank. */
const MOST_BYTES = 32 * 1024 * 1024;
/** With the requests in flight, this is the most that a crash can make a lane send twice. */
const MOST_UNSETTLED = 500;

const bytesOf = (group: Ready[]): number => group.reduce((total, { delivery }) => total + delivery.bytes, 0);

/** The part of a lane that counts what has left its line and is not yet written: requests, and then their verdicts. */
export class Flight {
  readonly requests = perRank(() => 0);
  #bytes = 0;
  /** While requests are in flight: when the last one ended, or else when the first began. */
  unansweredSince?: number;
  /** The verdicts for the next report. `unsettled` also counts those of a report that is being written. */
  readonly verdicts: Verdict[] = [];
  unsettled = 0;

  get total(): number {
    return this.requests.urgent + this.requests.priority + this.requests.ordinary;
  }

  get mustSettleFirst(): boolean {
    return this.unsettled >= MOST_UNSETTLED;
  }

  /** Urgent and other priority events each have one slot of their own, and may also use the others. A resting lane has one for each rank. */
  hasSlot(rank: Rank, concurrency: number, resting: boolean): boolean {
    if (rank === "urgent" && this.requests.urgent === 0) return true;
    const single = resting || this.#bytes >= MOST_BYTES;
    return this.requests[rank] < (single ? 1 : concurrency) && this.total <= concurrency;
  }

  began(rank: Rank, group: Ready[], now: number): void {
    this.unansweredSince ??= now;
    this.requests[rank]++;
    this.#bytes += bytesOf(group);
  }

  ended(rank: Rank, group: Ready[], now: number): void {
    this.requests[rank]--;
    this.#bytes -= bytesOf(group);
    this.unansweredSince = this.total > 0 ? now : undefined;
  }

  judged(verdicts: Verdict[]): void {
    for (const verdict of verdicts) this.verdicts.push(verdict);
    this.unsettled += verdicts.length;
  }

  report(): Verdict[] {
    return this.verdicts.splice(0);
  }

  settled(count: number): void {
    this.unsettled -= count;
  }
}
