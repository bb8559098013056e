/** The database's time, in epoch milliseconds. Workers on several machines must agree on what is due. */
export class Clock {
  #offset = performance.timeOrigin;

  now(): number {
    return Math.round(performance.now() + this.#offset);
  }

  /** The database said `time` between two readings of `performance.now()`. Corrects the clock just enough to agree. */
  observe(time: number, before: number, after: number): void {
    this.#offset = Math.min(Math.max(this.#offset, time - after), time - before);
  }
}
