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
  readonly #services: Services;
  readonly #lease: Lease;
  readonly #control: HotDatabase;
  readonly #runners = new Map<number, LaneRunner>();
  /** Lanes that are finishing their requests before they change hands. */
  readonly #leaving = new Map<number, LaneRunner>();
  #share: Share | undefined;
  #stopping = false;
  #polls = 0;

  constructor(services: Services, lease: Lease, control: HotDatabase) {
    this.#services = services;
    this.#lease = lease;
    this.#control = control;
  }

  get idle(): boolean {
    return [...this.#runners.values(), ...this.#leaving.values()].every((runner) => runner.idle);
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
    const services = this.#services;
    const step_ms = await followClock(this.#control);
    if (step_ms) services.ctx.log.warn({ step_ms }, "the database's clock was set back, and all waits with it");
    let renewal = await this.#lease.renew(this.#heartbeat());
    if (!renewal) {
      if (!step_ms) services.ctx.log.warn("the lease ran out, and other workers have taken this one's lanes");
      this.#share = undefined;
      this.#leaveLanesOutsideShare();
      renewal = await this.#lease.renew(this.#heartbeat());
    }
    if (!renewal) return;

    if (renewal.config_version !== services.routing.version) {
      this.rerouted();
      services.routing = await routingAtLeast(services.ctx, renewal.config_version);
    }
    this.#share = renewal;
    this.#leaveLanesOutsideShare();
    await rebalance(this.#control.sql, this.#lease.workerId, renewal, [...this.#leaving.keys()]);
    for (const backlog of await survey(this.#control.sql, this.#lease.workerId, this.#needNoSurvey()))
      this.#runnerOf(backlog.id)?.polled(backlog);
  }

  windDown(): void {
    this.#stopping = true;
    this.#leaveLanesOutsideShare();
  }

  /** A draining lane reads by itself, and surveying it may walk the rows of all that it has sent. Every fifth poll does. */
  #needNoSurvey(): number[] {
    if (++this.#polls % 5 === 0) return [];
    const lately = this.#services.clock.now() - 1000;
    return [...this.#runners]
      .filter(([, { draining, lane }]) => draining && (lane.line.drain?.readAt ?? 0) > lately)
      .map(([id]) => id);
  }

  #heartbeat(): Heartbeat {
    const unanswered: Heartbeat["unanswered"] = {};
    for (const [id, { lane }] of [...this.#runners, ...this.#leaving]) {
      if (lane.flight.unansweredSince) unanswered[id] = lane.flight.unansweredSince;
    }
    return { stopping: this.#stopping, unanswered };
  }

  #inShare(laneId: number): boolean {
    return !this.#stopping && this.#share !== undefined && laneId % this.#share.workers === this.#share.index;
  }

  #leaveLanesOutsideShare(): void {
    for (const [id, runner] of this.#runners) if (!this.#inShare(id)) this.#leave(id, runner);
    for (const [id, runner] of this.#leaving) if (runner.idle) this.#leaving.delete(id);
  }

  #leave(id: number, runner: LaneRunner): void {
    runner.leave();
    if (this.#runners.get(id) !== runner) return;
    this.#runners.delete(id);
    this.#leaving.set(id, runner);
  }

  #runnerOf(id: number): LaneRunner | undefined {
    const known = this.#runners.get(id);
    if (known) return known;
    const { routing } = this.#services;
    const entry = routing.lanesById.get(id);
    if (!entry || !this.#inShare(id) || this.#leaving.get(id)?.idle === false) return undefined;

    const lane = new Lane(setupOf(routing, entry));
    const runner: LaneRunner = new LaneRunner(lane, this.#services, this.#lease.workerId, () =>
      this.#leave(id, runner),
    );
    this.#runners.set(id, runner);
    return runner;
  }
}
