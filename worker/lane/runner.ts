import { abreast } from "@/lib/base/abreast";
import type { LaneHintKind } from "@/lib/base/db/notify";
import { type Breaker, isOpen } from "@/lib/policy/breaker";
import * as on from "@/lib/policy/lane/events";
import { dueListed, type Gather, nextPage, pagePiled, written } from "@/lib/policy/lane/gathering";
import { nextAction, type Send, type Statement, waitsForSettling } from "@/lib/policy/lane/next";
import { type Reading, readEnded } from "@/lib/policy/lane/reading";
import { pageRead } from "@/lib/policy/lane/review";
import {
  type Kind,
  type Lane,
  type Read,
  type Ready,
  type Review,
  readAgain,
  type Write,
} from "@/lib/policy/lane/state";
import type { Attempt } from "@/lib/policy/verdict";
import { listDue } from "@/lib/queue/due";
import { bringRetriesForward, readBreaker } from "@/lib/queue/lanes/breaker";
import { takeTurnInPace } from "@/lib/queue/pace";
import { readAged, readDeliveries } from "@/lib/queue/read";
import { countAttempt, type LaneReport, noAttempts } from "@/lib/queue/report";
import { writeTogether } from "@/lib/queue/together";
import { currentRouting, routingAtLeast } from "@/lib/routing/current";
import type { Reporter } from "../settler";
import { makeAttempt } from "./attempt";
import { pileUp } from "./gather";
import { needOf } from "./need";
import type { Services } from "./services";
import { Seat, turnsOf } from "./turns";

/** Timers cannot be longer than about 24 days, and waking early costs nothing. */
const LONGEST_SLEEP_MS = 3_600_000;

/** Carries out what `nextAction` says, tells the lane what came of it, and asks again. It decides nothing. */
export class LaneRunner implements Reporter {
  #stats = noAttempts();
  #timer?: NodeJS.Timeout;
  #timerAt = Infinity;
  #stepsSoon = false;
  readonly #seat = new Seat(() => this.#step());
  readonly #admits = (group: Ready[], kind: Kind): boolean => {
    const need = needOf(group, kind);
    return !need || turnsOf(this.services.ctx).admits(this.#seat, need);
  };

  constructor(
    readonly lane: Lane,
    private readonly services: Services,
    private readonly workerId: string,
    private readonly onLost: () => void,
  ) {}

  get idle(): boolean {
    const { taken, statement, writes } = this.lane;
    // After a write has failed, the next worker sends those deliveries again.
    return taken.size === 0 && (statement === "failed" || (statement === "none" && writes.length === 0));
  }

  get unreported(): number {
    return this.lane.verdicts.length;
  }

  get draining(): boolean {
    return !!this.lane.drain && this.lane.breaker.failed_tries === 0;
  }

  hinted(kind: LaneHintKind): void {
    if (kind === "breaker") on.rowChanged(this.lane);
    else on.queued(this.lane, kind === "priority");
    this.#step();
  }

  /** The routing is about to change. Nothing more goes out until a read has seen the new one. */
  rerouted(): void {
    readAgain(this.lane);
  }

  polled(backlog: on.Backlog): void {
    this.#followRouting();
    on.polled(this.lane, backlog, this.services.clock.now());
    this.#step();
  }

  leave(): void {
    on.leaving(this.lane);
    clearTimeout(this.#timer);
  }

  report(): LaneReport {
    const { setup, fence = 0, breakerEpoch: breaker_epoch, breaker, verdicts } = this.lane;
    const stats = this.#stats;
    this.#stats = noAttempts();
    return { lane: { id: setup.lane.id, fence, breaker_epoch }, breaker, stats, verdicts: verdicts.splice(0) };
  }

  settled({ verdicts }: LaneReport): void {
    on.settled(this.lane, verdicts);
    this.#step();
  }

  lost(): void {
    this.lane.writes = [];
    this.leave();
    this.onLost();
  }

  #followRouting(): void {
    const { routing, clock } = this.services;
    if (routing !== this.lane.setup.routing) on.routingChanged(this.lane, routing, clock.now());
  }

  #step(): void {
    const { lane, services } = this;
    this.#followRouting();
    const moment = {
      now: services.clock.now(),
      leased: services.leased(),
      canSettle: !services.settler.failing,
      admits: this.#admits,
    };
    let action = nextAction(lane, moment);
    for (; action.do !== "wait"; action = nextAction(lane, moment)) {
      void (action.do === "send" ? this.#send(action, moment.now) : this.#run(action));
    }
    this.#wakeAt(action.until, moment.now);
    if (lane.verdicts.length > 0) services.settler.soon(this, waitsForSettling(lane));
  }

  #wakeAt(at: number, now: number): void {
    if (at >= this.#timerAt) return;
    const wake = (): void => {
      this.#timerAt = Infinity;
      this.#step();
    };
    clearTimeout(this.#timer);
    this.#timerAt = at;
    this.#timer = setTimeout(wake, Math.min(Math.ceil(at - now), LONGEST_SLEEP_MS));
  }

  async #send(send: Send, now: number): Promise<void> {
    const { lane, services } = this;
    on.sendBegan(lane, send, now);
    if (send.group.length === 0) return;
    const need = needOf(send.group, send.kind);
    const turn = need && turnsOf(services.ctx).begin(this.#seat, need);
    const result = await makeAttempt(services, send.group, send.held, turn).catch(services.logFailure);
    turn?.end();
    const before = lane.breaker;
    on.sendEnded(lane, send, result?.verdicts ?? [], result?.attempt, result?.attempt?.endedAt ?? services.clock.now());
    if (result?.attempt) {
      countAttempt(this.#stats, result.attempt, result.carried + (send.group[0]?.others?.length ?? 0));
      this.#log(result.attempt, before);
    }
    // One step serves all the requests that have ended together.
    if (this.#stepsSoon) return;
    this.#stepsSoon = true;
    await abreast();
    this.#stepsSoon = false;
    this.#step();
  }

  /** One line for a run of failures: a dead receiver would otherwise fill the log. */
  #log({ outcome, latencyMs: latency_ms }: Attempt, before: Breaker): void {
    const { log } = this.services.ctx;
    const { target_key } = this.lane.setup.lane;
    if (!outcome.delivered) {
      const { category, status, error_code } = outcome;
      const facts = { target_key, category, status, error_code, latency_ms };
      if (isOpen(this.lane.breaker) && !isOpen(before)) log.warn(facts, "the breaker opened");
      else log[before.failed_tries === 0 ? "warn" : "debug"](facts, "a request failed");
    } else if (before.failed_tries > 0) log.info({ target_key }, "requests succeed again");
  }

  async #run(statement: Statement): Promise<void> {
    on.statementBegan(this.lane, statement);
    try {
      if (statement.do === "read") await this.#read(statement);
      else if (statement.do === "gather") await this.#gather(statement);
      else if (statement.do === "write") await this.#write(statement.write);
      else if (statement.do === "takeTurn") {
        const waitMs = await takeTurnInPace(this.services.ctx.db.hot.sql, statement.turn);
        on.turnAnswered(this.lane, statement.kind, waitMs, this.services.clock.now());
      } else if (statement.do === "review") await this.#review(statement.review);
      else await this.#bringForward(statement.which);
      on.statementEnded(this.lane, false);
    } catch (error) {
      this.services.logFailure(error);
      on.statementEnded(this.lane, true);
    }
    this.#step();
  }

  async #read(read: Read): Promise<void> {
    const reading = await this.#fetch(read);
    if (reading) readEnded(this.lane, read, reading);
  }

  /** Whatever puts the ready deliveries back also drops the piles, and so ends a round. */
  async #gather(gather: Gather): Promise<void> {
    const { lane, services } = this;
    const { kind, now, held } = gather;
    if (!lane.piles[kind]) {
      const taken = new Set(lane.taken);
      const { due, nextDueAt } = await listDue(services.ctx.db.hot.sql, lane.setup.lane.id, gather);
      if (lane.statement === "outdated") return readAgain(lane);
      dueListed(
        lane,
        gather,
        due.filter((seq) => !taken.has(seq)),
        nextDueAt,
      );
    }
    const pile = lane.piles[kind]?.pile;
    if (!pile) return;
    const none = { urgent: 0, priority: 0, ordinary: 0 };
    const reading = await this.#fetch({ do: "read", now, held, ordered: false, ...none }, nextPage(lane, kind));
    if (!reading) return;
    if (lane.statement === "outdated" || reading.config_version !== lane.setup.routing.version) return readAgain(lane);
    await pileUp(services, lane, pile, reading.deliveries);
    pagePiled(lane, kind, services.clock.now());
  }

  async #write(write: Write): Promise<void> {
    const { setup, fence = 0, memory } = this.lane;
    const isOwn = await writeTogether(this.services.ctx.db.hot.sql, { id: setup.lane.id, fence }, write, memory);
    if (isOwn) written(this.lane, write);
    else this.lost();
  }

  /** Reads deliveries, and catches up with what the lane's row says. Gives nothing when the lane has changed hands. */
  async #fetch(read: Read, only?: number[]): Promise<Reading | undefined> {
    const { lane, services, workerId } = this;
    const { sql } = services.ctx.db.hot;
    const laneId = lane.setup.lane.id;
    const reading = await readDeliveries(sql, { ...read, laneId, workerId, except: [...lane.taken], only });
    lane.fence ??= reading?.fence;
    if (!reading || reading.fence !== lane.fence) return void this.lost();
    if (reading.config_version !== lane.setup.routing.version) {
      services.routing = await routingAtLeast(services.ctx, reading.config_version);
    }
    if (reading.breaker_epoch !== lane.breakerEpoch) on.breakerRead(lane, await readBreaker(sql, laneId));
    return reading;
  }

  async #review(review: Review): Promise<void> {
    const { lane, services } = this;
    const taken = new Set(lane.taken);
    const { deliveries, next } = await readAged(services.ctx.db.hot.sql, lane.setup.lane.id, review);
    // The rows must be judged by a routing that is at least as new as they are. If not, the next poll starts over.
    services.routing = await currentRouting(services.ctx);
    const page = deliveries.filter(({ event_seq }) => !taken.has(event_seq));
    if (services.routing === review.setup.routing) pageRead(lane, review, page, next, services.clock.now());
  }

  async #bringForward(which: "all" | "waited"): Promise<void> {
    const { setup, fence = 0, taken } = this.lane;
    const { sql } = this.services.ctx.db.hot;
    on.broughtForward(
      this.lane,
      which,
      await bringRetriesForward(sql, { id: setup.lane.id, fence }, which, [...taken]),
    );
  }
}
