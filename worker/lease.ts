import { randomUUID } from "node:crypto";
import type { Sql } from "@/lib/base/db/sql";
import { type Heartbeat, LEASE_MS, type Renewal, register, renew, resign } from "@/lib/queue/lanes/leases";

/** Sending stops this long before the lease ends, to allow for clocks that run at different speeds. */
const MARGIN_MS = 1000;
/** After an outage every lease has run out. A worker waits this long before it takes the lanes of others. */
const GRACE_MS = 2500;

/** A worker's one lease, which covers all its lanes. */
export class Lease {
  /** A worker whose lease was taken starts again under another id. */
  workerId: string = randomUUID();
  readonly #sql: Sql;
  readonly #clock: Clock;
  #registered = false;
  #validUntil = 0;
  #reapFrom = 0;

  constructor(sql: Sql, clock: Clock) {
    this.#sql = sql;
    this.#clock = clock;
  }

  get valid(): boolean {
    return performance.now() < this.#validUntil;
  }

  /** Gives nothing when the lease was taken, and its lanes with it. */
  async renew(heartbeat: Heartbeat): Promise<Renewal | undefined> {
    if (this.#registered && !this.valid) this.#reapFrom = performance.now() + GRACE_MS;
    if (!this.#registered) await register(this.#sql, this.workerId);
    this.#registered = true;

    const before = performance.now();
    const renewal = await renew(this.#sql, this.workerId, heartbeat, before >= this.#reapFrom);
    if (renewal) {
      this.#clock.observe(renewal.now, before, performance.now());
      this.#validUntil = before + LEASE_MS - MARGIN_MS;
    } else {
      this.workerId = randomUUID();
      this.#registered = false;
      this.#validUntil = 0;
    }
    return renewal;
  }

  async resign(): Promise<void> {
    this.#validUntil = 0;
    await resign(this.#sql, this.workerId);
  }
}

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
