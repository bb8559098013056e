import type { LaneSettings } from "@/lib/config/fields";
import { heldUntil, isHeld, isOpen } from "@/lib/policy/breaker";
import { destinationOf } from "@/lib/policy/destination";
import { readBreaker } from "@/lib/queue/lanes/breaker";
import { type Choice, type Reading, readDeliveries } from "@/lib/queue/read";
import { routingAtLeast } from "@/lib/routing/current";
import type { Lane } from "./lane";
import { hasSlot } from "./send";

const DEEPEST = 512;
const MOST_AT_ONCE = 2000;
const PRIORITY_DEPTH = 64;

/** How many of each kind to read. */
export interface Want {
  ordinary: number;
  priority: number;
}

/** Keeps a lane's ready deliveries topped up, about as far ahead as the lane sends in half a second. */
export class Feed {
  readonly #lane: Lane;
  #depth = 1;
  #lastReadAt = 0;

  constructor(lane: Lane) {
    this.#lane = lane;
  }

  /** What is worth reading now, if anything. */
  want(settings: LaneSettings, now: number): Want | undefined {
    const { unread, holdings } = this.#lane;
    const ordinary = unread.ordinary ? this.#ordinaryWanted(settings, now) : 0;
    const roomForPriority = !settings.ordered && holdings.priority.length < PRIORITY_DEPTH / 2;
    if (ordinary === 0 && !(unread.priority && roomForPriority)) return undefined;
    return { ordinary, priority: roomForPriority ? PRIORITY_DEPTH : 0 };
  }

  #ordinaryWanted(settings: LaneSettings, now: number): number {
    const lane = this.#lane;
    const { breaker } = lane;
    const ready = lane.holdings.ordinary.length;
    if (now < lane.blockedUntil || !lane.hasRoomForVerdicts) return 0;
    if (isHeld(breaker, now)) {
      const probeIsDue = isOpen(breaker) && now >= heldUntil(breaker);
      return Number(probeIsDue && ready === 0 && hasSlot(lane, settings, "ordinary", true));
    }
    const perRequest = settings.batch?.max_events ?? 1;
    if (settings.max_backlog) {
      // Overflow may take any delivery that is not in flight, so none is read before it can go.
      const canGo = hasSlot(lane, settings, "ordinary", false) && now >= lane.nextSlotAt && ready < perRequest;
      return canGo ? Math.min((settings.concurrency - lane.flying.ordinary) * perRequest - ready, MOST_AT_ONCE) : 0;
    }
    const depth = Math.max(this.#depth, Math.min(2 * settings.concurrency * perRequest, MOST_AT_ONCE));
    return ready < depth / 2 ? depth : 0;
  }

  /** Reads and resolves. False when the lane is no longer this worker's. */
  async read(want: Want): Promise<boolean> {
    const lane = this.#lane;
    const { services, holdings, unread, workerId } = lane;
    const { generation } = holdings;
    const now = services.clock.now();
    const held = isHeld(lane.breaker, now);
    const ordered = lane.setup.settings?.ordered ?? false;
    const choice: Choice = ordered ? "ordered" : held ? "held" : "due";
    // Cleared first: a hint that comes during the read is about rows that it may not see.
    lane.stale = false;
    if (want.ordinary > 0) unread.ordinary = false;
    if (want.priority > 0) unread.priority = false;

    const wanted = { laneId: lane.id, workerId, now, except: holdings.events(), ...want };
    const reading = await readDeliveries(services.ctx.db.hot.sql, choice, wanted);
    lane.fence ??= reading?.fence;
    if (!reading || reading.fence !== lane.fence) return false;
    if ((await this.#catchUp(reading)) || generation !== holdings.generation) lane.readAgain();
    else this.#take(reading, want, { now, held, ordered });
    return true;
  }

  /** Whether the routing or the breaker was not the one that the read assumed. */
  async #catchUp({ config_version, breaker_epoch }: Reading): Promise<boolean> {
    const lane = this.#lane;
    const { services } = lane;
    const rerouted = config_version !== lane.setup.routing.version;
    const rewired = breaker_epoch !== lane.breakerEpoch;
    if (rerouted) services.routing = await routingAtLeast(services.ctx, config_version);
    if (rewired) {
      const { breaker_epoch: epoch, last_attempt_at, ...breaker } = await readBreaker(services.ctx.db.hot.sql, lane.id);
      lane.breakerEpoch = epoch;
      lane.breaker = breaker;
      // The rate holds across a change of worker.
      const rate = lane.setup.settings?.rate_limit_per_second;
      if (rate && last_attempt_at) lane.nextSlotAt = Math.max(lane.nextSlotAt, last_attempt_at + 1000 / rate);
    }
    return rerouted || rewired;
  }

  #take(reading: Reading, want: Want, { now, held, ordered }: { now: number; held: boolean; ordered: boolean }): void {
    const lane = this.#lane;
    const { holdings, unread, setup } = lane;
    const found: Want = { ordinary: 0, priority: 0 };
    for (const delivery of reading.deliveries) {
      if (ordered && !held && delivery.retrying && delivery.due_at > now + 1) {
        lane.blockedUntil = delivery.due_at;
        unread.ordinary = true;
        break;
      }
      const kind = delivery.priority && !ordered && !(held && delivery.retrying) ? "priority" : "ordinary";
      found[kind]++;
      const destination = destinationOf(setup.routing, setup.lane, delivery, now);
      if ("verdict" in destination) {
        lane.judge(destination.verdict);
      } else {
        holdings.hold(delivery.event_seq);
        holdings[kind].push({ delivery, target: destination.target });
      }
    }
    if (want.priority > 0 && found.priority >= want.priority) unread.priority = true;
    if (want.ordinary === 0) return;

    const full = found.ordinary >= want.ordinary;
    unread.ordinary ||= full;
    lane.nextRetryAt = reading.next_retry_at ?? Infinity;
    const elapsed = now - this.#lastReadAt;
    if (full && elapsed < 250) this.#depth = Math.min(want.ordinary * 4, DEEPEST);
    else if (elapsed > 1000) this.#depth = Math.ceil((this.#depth * 500) / elapsed);
    this.#lastReadAt = now;
  }
}
