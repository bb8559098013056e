import type { Verdict } from "@/lib/policy/verdict";
import type { Ready } from "./batch";

/**
 * The deliveries that a lane has taken from the database and not yet settled: ready, in flight, or judged.
 * Reading does not write, so this is all that keeps the next read from finding them again.
 */
export class Holdings {
  readonly ordinary: Ready[] = [];
  readonly priority: Ready[] = [];
  /** Raised when the ready ones are put back. A read that began before has skipped them, and is void. */
  generation = 0;
  /** Verdicts that are given and not yet written. */
  unsettled = 0;
  readonly #events = new Set<number>();

  get size(): number {
    return this.#events.size;
  }

  get ready(): Ready[] {
    return [...this.ordinary, ...this.priority];
  }

  events(): number[] {
    return [...this.#events];
  }

  hold(eventSeq: number): void {
    this.#events.add(eventSeq);
  }

  release(deliveries: Pick<Verdict, "event_seq">[]): void {
    for (const { event_seq } of deliveries) this.#events.delete(event_seq);
  }

  putBackReady(): void {
    this.generation++;
    this.release([...this.ordinary.splice(0), ...this.priority.splice(0)].map(({ delivery }) => delivery));
  }
}
