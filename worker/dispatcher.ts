import type { HotDatabase } from "@/lib/base/db/hot";
import type { LaneHintKind } from "@/lib/base/db/notify";
import { Lane } from "@/lib/policy/lane/lane";
import { setupOf } from "@/lib/policy/lane/setup";
import { followClock } from "@/lib/queue/clock";
import { type Heartbeat, rebalance, type Share, survey } from "@/lib/queue/lanes/leases";
import { routingAtLeast } from "@/lib/routing/current";
import { LaneRunner } from "./lane/runner";
import type { Services } from "./lane/services";
import type { Lease } from "./lease";

/** Keeps a runner for each lane of this worker's share that has had work. */
export class Dispatcher {
  /** A lane that is leaving stays here until its requests have ended, and only then changes hands. */
  readonly #runners = new Map<number, LaneRunner>();
  #share: Share | undefined;
  #stopping = false;

  constructor(
    private readonly services: Services,
    private readonly lease: Lease,
    private readonly control: HotDatabase,
  ) {}

  get idle(): boolean {
    return [...this.#runners.values()].every((runner) => runner.idle);
  }

  hinted(kind: LaneHintKind, laneIds: number[]): void {
    for (const id of laneIds) this.#runnerOf(id)?.hinted(kind);
  }

  /** The routing is about to change. Nothing more goes out until a read has seen the new one. */
  rerouted(): void {
    for (const { lane } of this.#runners.values()) lane.readAgain();
  }

  /** Renews the lease, takes and gives up lanes, and wakes those with work. */
  async poll(): Promise<void> {
    const { services, lease, control } = this;
    const step_ms = await followClock(control);
    if (step_ms) services.ctx.log.warn({ step_ms }, "the database's clock was set back, and all waits with it");
    let renewal = await lease.renew(this.#heartbeat());
    if (!renewal) {
      if (!step_ms) services.ctx.log.warn("the lease ran out, and other workers have taken this one's lanes");
      this.#share = undefined;
      this.#leaveLanesOutsideShare();
      renewal = await lease.renew(this.#heartbeat());
    }
    if (!renewal) return;

    if (renewal.config_version !== services.routing.version) {
      this.rerouted();
      services.routing = await routingAtLeast(services.ctx, renewal.config_version);
    }
    this.#share = renewal;
    this.#leaveLanesOutsideShare();
    const leaving = [...this.#runners].flatMap(([id, { lane }]) => (lane.leaving ? id : []));
    await rebalance(control.sql, lease.workerId, renewal, leaving);
    for (const backlog of await survey(control.sql, lease.workerId)) this.#runnerOf(backlog.id)?.polled(backlog);
  }

  windDown(): void {
    this.#stopping = true;
    this.#leaveLanesOutsideShare();
  }

  #heartbeat(): Heartbeat {
    const unanswered: Heartbeat["unanswered"] = {};
    for (const [id, { lane }] of this.#runners) {
      if (lane.flight.unansweredSince) unanswered[id] = lane.flight.unansweredSince;
    }
    return { stopping: this.#stopping, unanswered };
  }

  #inShare(laneId: number): boolean {
    return !this.#stopping && this.#share !== undefined && laneId % this.#share.workers === this.#share.index;
  }

  #leaveLanesOutsideShare(): void {
    for (const [id, runner] of this.#runners) {
      if (!this.#inShare(id)) runner.leave();
      if (runner.lane.leaving && runner.idle) this.#runners.delete(id);
    }
  }

  #runnerOf(id: number): LaneRunner | undefined {
    const known = this.#runners.get(id);
    if (known?.lane.leaving && known.idle) this.#runners.delete(id);
    const { routing } = this.services;
    const entry = routing.lanesById.get(id);
    if (entry && this.#inShare(id) && !this.#runners.has(id)) {
      this.#runners.set(id, new LaneRunner(new Lane(setupOf(routing, entry)), this.services, this.lease.workerId));
    }
    return this.#runners.get(id);
  }
}
