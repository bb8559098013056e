/** The database's time, in epoch milliseconds. Workers on several machines must agree on what is due. */
export class Clock {
  #offset = performance.timeOrigin;

  now(): number {
    return Math.round(performance.now() + this.#offset);
  }

  /** The database read `time` between two readings of `performance.now()`. The clock moves no further than it must. */
  observe(time: number, before: number, after: number): void {
    this.#offset = Math.min(Math.max(this.#offset, time - after), time - before);
  }
}
