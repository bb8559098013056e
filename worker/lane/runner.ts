import { abreast } from "@/lib/base/abreast";
import type { LaneHintKind } from "@/lib/base/db/notify";
import { type Breaker, isOpen } from "@/lib/policy/breaker";
import type { Rank, Ready } from "@/lib/policy/lane/delivery";
import type { Lane, LaneStatement, Send, Surveyed } from "@/lib/policy/lane/lane";
import type { Read } from "@/lib/policy/lane/line";
import { nextAction, waitsForSettling } from "@/lib/policy/lane/next";
import type { LaneReview } from "@/lib/policy/lane/upkeep";
import type { Attempt } from "@/lib/policy/verdict";
import { askPace, bringRetriesForward, readBreaker } from "@/lib/queue/lanes/breaker";
import { readAged, readDeliveries } from "@/lib/queue/read";
import { countAttempt, type LaneReport, noAttempts } from "@/lib/queue/report";
import { currentRouting, routingAtLeast } from "@/lib/routing/current";
import type { Reporter } from "../settler";
import { makeAttempt } from "./attempt";
import type { Reader } from "./reads";
import type { Services } from "./services";
import { Teller } from "./teller";
import { needOf, Seat, turnsOf } from "./turns";

/** Timers cannot be longer than about 24 days, and waking early costs nothing. */
const LONGEST_SLEEP_MS = 3_600_000;

/** Carries out what `nextAction` says, tells the lane what came of it, and asks again. It decides nothing. */
export class LaneRunner implements Reporter {
  #stats = noAttempts();
  #timer?: NodeJS.Timeout;
  #timerAt = Infinity;
  #stepsSoon = false;
  #teller?: Teller;
  readonly #reader: Reader;
  readonly #seat = new Seat(() => this.#step());
  readonly #admits = (group: Ready[], rank: Rank): boolean => {
    const need = needOf(group, rank);
    return !need || turnsOf(this.services.ctx).admits(this.#seat, need);
  };

  constructor(
    readonly lane: Lane,
    private readonly services: Services,
    private readonly workerId: string,
  ) {
    this.#reader = services.reads.reader();
  }

  get idle(): boolean {
    const { line, statement } = this.lane;
    return line.taken.size === 0 && (statement === "failed" || statement === "none");
  }

  get unreported(): number {
    return this.lane.flight.verdicts.length;
  }

  get draining(): boolean {
    return !!this.lane.line.drain && this.lane.throttle.breaker.failed_tries === 0;
  }

  hinted(kind: LaneHintKind): void {
    if (kind === "priority") this.#reader.press(true);
    if (kind === "breaker") this.lane.rowChanged();
    else this.lane.queued(kind === "priority");
    this.#step();
  }

  polled(backlog: Surveyed): void {
    this.#followRouting();
    this.lane.polled(backlog, this.services.clock.now());
    this.#step();
  }

  leave(): void {
    this.lane.leave();
    clearTimeout(this.#timer);
  }

  report(): LaneReport {
    const { setup, fence = 0, throttle, flight } = this.lane;
    const stats = this.#stats;
    this.#stats = noAttempts();
    const lane = { id: setup.lane.id, fence, breaker_epoch: throttle.breakerEpoch };
    return { lane, breaker: throttle.breaker, stats, verdicts: flight.report() };
  }

  settled({ verdicts }: LaneReport): void {
    this.lane.settled(verdicts);
    this.#step();
  }

  #followRouting(): void {
    const { routing, clock } = this.services;
    if (routing !== this.lane.setup.routing) this.lane.routingChanged(routing, clock.now());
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
    if (lane.statement === "none") this.#reader.press(false);
    this.#wakeAt(action.until, moment.now);
    if (lane.flight.verdicts.length > 0) services.settler.soon(this, waitsForSettling(lane));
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
    lane.sendBegan(send, now);
    if (send.group.length === 0) return;
    const need = needOf(send.group, send.rank);
    const turn = need && turnsOf(services.ctx).begin(this.#seat, need);
    const result = await makeAttempt(services, send.group, send.resting, turn).catch(services.logFailure);
    turn?.end();
    const before = lane.throttle.breaker;
    lane.sendEnded(send, result?.verdicts ?? [], result?.attempt, result?.attempt?.endedAt ?? services.clock.now());
    if (result?.attempt) {
      countAttempt(this.#stats, result.attempt, result.carried);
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
      if (isOpen(this.lane.throttle.breaker) && !isOpen(before)) log.warn(facts, "the breaker opened");
      else log[before.failed_tries === 0 ? "warn" : "debug"](facts, "a request failed");
    } else if (before.failed_tries > 0) log.info({ target_key }, "requests succeed again");
  }

  async #run(statement: LaneStatement): Promise<void> {
    const { lane, services } = this;
    const { sql } = this.#reader;
    lane.statementBegan(statement);
    try {
      if (statement.do === "read") await this.#read(statement);
      else if (statement.do === "review") await this.#review(statement.review);
      else if (statement.do === "askPace") {
        lane.paceAnswered(statement.rank, await askPace(sql, statement.claim), services.clock.now());
      } else {
        const row = { id: lane.setup.lane.id, fence: lane.fence ?? 0 };
        lane.broughtForward(
          statement.which,
          await bringRetriesForward(sql, row, statement.which, [...lane.line.taken]),
        );
      }
      lane.statementEnded(false);
    } catch (error) {
      services.logFailure(error);
      lane.statementEnded(true);
    }
    this.#step();
  }

  /** Reads deliveries, and catches up with what the lane's row says. */
  async #read(read: Read): Promise<void> {
    const { lane, services, workerId } = this;
    const { sql } = this.#reader;
    const laneId = lane.setup.lane.id;
    if (read.forNow) this.#teller ??= new Teller(lane, services, workerId, sql);
    const result = read.forNow
      ? await this.#teller?.read(read)
      : await readDeliveries(sql, { lane: laneId, worker: workerId, taken: [...lane.line.taken] }, read);
    if (!result || !lane.owns(result.fence)) return this.leave();
    if (result.config_version !== lane.setup.routing.version) {
      services.routing = await routingAtLeast(services.ctx, result.config_version);
    }
    if (result.breaker_epoch !== lane.throttle.breakerEpoch) lane.breakerRead(await readBreaker(sql, laneId));
    lane.readEnded(read, result);
  }

  async #review(review: LaneReview): Promise<void> {
    const { lane, services } = this;
    const taken = new Set(lane.line.taken);
    const { deliveries, next } = await readAged(this.#reader.sql, lane.setup.lane.id, review);
    // The rows must be judged by a routing that is at least as new as they are. If not, the next poll starts over.
    services.routing = await currentRouting(services.ctx);
    const page = deliveries.filter(({ event_seq }) => !taken.has(event_seq));
    if (services.routing === review.setup.routing) lane.pageRead(review, page, next, services.clock.now());
  }
}
