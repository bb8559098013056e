import { isHeld } from "@/lib/policy/breaker";
import { destinationOf } from "@/lib/policy/destination";
import { type AgeCursor, OLDEST, readAged } from "@/lib/queue/read";
import { currentRouting } from "@/lib/routing/current";
import type { Lane } from "./lane";
import type { LaneSetup } from "./setup";

const PAGE = 400;
/** A walk that keeps finding nothing takes no more than this share of the time. */
const IDLE_SHARE = 1 / 50;
/** Later than any delivery, and a time that Postgres can hold. */
const EVERYTHING = 2 ** 47;

/**
 * Walks a lane's deliveries without sending any, and judges those that must not wait for their turn:
 * they are too old, belong in another lane by now, or have no target any more.
 */
export class Review {
  readonly #lane: Lane;
  #walk?: { setup: LaneSetup; agedBefore: number; after: AgeCursor; startedAt: number; fruitful: boolean };
  #notBefore = 0;
  #walkedWhole?: LaneSetup;

  constructor(lane: Lane) {
    this.#lane = lane;
  }

  get underWay(): boolean {
    return this.#walk !== undefined;
  }

  /** Begins a walk if there is a reason for one. */
  consider(oldestAgedFrom: number, now: number): void {
    const { setup, breaker, fence, blockedUntil } = this.#lane;
    if (this.#walk || fence === undefined || (setup.settings && setup.lane.state === "paused")) return;
    const stalled = isHeld(breaker, now) || blockedUntil > now;
    const mayBeMisplaced = setup.hasNamesake && stalled && this.#walkedWhole !== setup;
    const agedBefore = !setup.settings || mayBeMisplaced ? EVERYTHING : now - setup.shortestAgeMs;
    if (agedBefore < oldestAgedFrom || now < this.#notBefore) return;
    this.#walk = { setup, agedBefore, after: OLDEST, startedAt: now, fruitful: false };
  }

  async nextPage(): Promise<void> {
    const lane = this.#lane;
    const { services } = lane;
    const walk = this.#walk;
    if (!walk) return;
    // A failure ends the walk. The next poll begins another.
    this.#walk = undefined;

    const held = new Set(lane.holdings.events());
    const { deliveries, next } = await readAged(services.ctx.db.hot.sql, { ...walk, laneId: lane.id, limit: PAGE });
    // The rows are judged by a routing that is at least as new as they are.
    services.routing = await currentRouting(services.ctx);
    if (services.routing !== walk.setup.routing) return;

    const now = services.clock.now();
    for (const delivery of deliveries.filter(({ event_seq }) => !held.has(event_seq))) {
      const destination = destinationOf(walk.setup.routing, walk.setup.lane, delivery, now);
      if ("verdict" in destination) lane.judge(destination.verdict);
      walk.fruitful ||= "verdict" in destination;
    }
    if (next) this.#walk = { ...walk, after: next };
    else if (walk.agedBefore === EVERYTHING) this.#walkedWhole = walk.setup;
    else if (!walk.fruitful) this.#notBefore = now + (now - walk.startedAt) / IDLE_SHARE;
  }
}
