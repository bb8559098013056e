import type { Routing } from "@/lib/config/routing";
import { isOwn } from "@/lib/events/catalogue/catalogue";
import { afterAttempt, asksForRest, type Breaker, isHeld, isOpen } from "../breaker";
import { isExpired } from "../destination";
import type { Memory } from "../summaries/memory";
import { isQuiet } from "../summaries/quiet-hours";
import { type Attempt, type Verdict, verdictUnsent } from "../verdict";
import { gatherBegan, parcelEnded } from "./gathering";
import { requestsInFlight } from "./limits";
import type { Send, Statement } from "./next";
import { considerReview } from "./review";
import { setupOf } from "./setup";
import { addVerdict, KINDS, type Kind, type Lane, putBack, type Ready, readAgain } from "./state";

// What happens to a lane, a function for each. They change the lane that they are given, and nothing else.

/** Timers fire late. A rate-limited lane may make up this much of it. */
const TIMER_SLACK_MS = 2;
/** A turn that is not used soon would bunch with later ones. */
const TURN_MS = 1000;

/** What the poll saw of a lane in which something waits. */
export interface Backlog {
  breaker_epoch: number;
  due: boolean;
  priority_due: boolean;
  oldest_aged_from: number;
}

export function polled(lane: Lane, backlog: Backlog, now: number): void {
  if (lane.statement === "failed") lane.statement = "none";
  if (backlog.breaker_epoch > lane.breakerEpoch) rowChanged(lane);
  lane.unread.ordinary ||= backlog.due;
  lane.unread.priority ||= backlog.priority_due;
  lane.unread.urgent ||= backlog.priority_due;
  const { gathersFor } = lane.setup;
  const meetsQuiet = ({ target }: Ready): boolean => isQuiet(target, now);
  if (gathersFor && [...lane.ready.priority, ...lane.ready.ordinary].some(meetsQuiet)) readAgain(lane);
  if (lane.recovered && lane.breaker.breaker_failures === 0) {
    lane.recovered = false;
    lane.bringForward ??= "waited";
  }
  // A review skips ready deliveries, so those that have expired are put back for it.
  const hasExpired = ({ delivery, target }: Ready): boolean => isExpired(delivery, target, now);
  if (KINDS.some((kind) => lane.ready[kind].some(hasExpired))) readAgain(lane);
  considerReview(lane, backlog.oldest_aged_from, now);
  if (lane.blockedUntil !== Infinity) lane.blockedUntil = 0;
}

export function queued(lane: Lane, priority: boolean): void {
  lane.unread.ordinary = true;
  lane.unread.priority ||= priority;
  lane.unread.urgent ||= priority;
}

/** Someone else may have written the lane's row, and its deliveries with it. */
export function rowChanged(lane: Lane): void {
  readAgain(lane);
  lane.rowIsStale = true;
}

export function routingChanged(lane: Lane, routing: Routing, now: number): void {
  lane.setup = setupOf(routing, routing.lanesById.get(lane.setup.lane.id) ?? lane.setup.lane);
  // A rate that has been raised or lifted applies at once.
  lane.nextSlotAt = Math.min(lane.nextSlotAt, now + 1000 / (lane.setup.settings?.rate_limit_per_second ?? 1));
  for (const kind of KINDS) lane.nextTurnAt[kind] = 0;
  readAgain(lane);
}

export type StoredBreaker = Breaker & { breaker_epoch: number; last_attempt_at: number | null; memory?: Memory | null };

export function breakerRead(lane: Lane, { breaker_epoch, last_attempt_at, memory, ...breaker }: StoredBreaker): void {
  lane.memory ??= memory ?? undefined;
  lane.breakerEpoch = breaker_epoch;
  lane.breaker = breaker;
  // The rate holds across a change of worker.
  const rate = lane.setup.settings?.rate_limit_per_second;
  if (rate && last_attempt_at) lane.nextSlotAt = Math.max(lane.nextSlotAt, last_attempt_at + 1000 / rate);
  readAgain(lane);
}

export function statementBegan(lane: Lane, statement: Statement): void {
  lane.statement = "running";
  if (statement.do === "review") lane.review = undefined;
  if (statement.do === "gather") gatherBegan(lane, statement);
  if (statement.do !== "read") return;
  // Cleared now and not at the end: a hint that comes during the read is about rows that it may not see.
  lane.rowIsStale = false;
  for (const kind of KINDS) if (statement[kind] > 0) lane.unread[kind] = false;
  if (statement.ordinary > 0 && statement.now >= lane.nextRetryAt) lane.nextRetryAt = Infinity;
}

export function broughtForward(lane: Lane, which: Lane["bringForward"], more: boolean): void {
  if (!more && lane.bringForward === which) lane.bringForward = undefined;
  lane.unread.ordinary = true;
  lane.unread.urgent = true;
}

/** `wait` is 0 if the lane got its turn. */
export function turnAnswered(lane: Lane, kind: Kind, waitMs: number, now: number): void {
  if (waitMs > 0) lane.nextTurnAt[kind] = now + waitMs;
  else lane.turnUntil[kind] = now + TURN_MS;
}

export function statementEnded(lane: Lane, failed: boolean): void {
  if (failed) rowChanged(lane);
  lane.statement = failed ? "failed" : "none";
}

const bytesOf = (group: Ready[]): number => group.reduce((total, { delivery }) => total + delivery.bytes, 0);

export function sendBegan(lane: Lane, { kind, held, settings, group, expired }: Send, now: number): void {
  const queue = lane.ready[kind];
  for (const ready of [...group, ...expired]) {
    // Unlike `splice`, `shift` does not move the rest of the queue.
    if (queue[0] === ready) queue.shift();
    else queue.splice(queue.indexOf(ready), 1);
  }
  for (const { delivery } of expired) addVerdict(lane, verdictUnsent(delivery, "expired"));
  if (!group[0]) return;
  lane.turnUntil[kind] = 0;
  if (held && kind !== "ordinary") lane.nextTryAt = now + settings.breaker_probe_seconds * 1000;
  const rate = settings.rate_limit_per_second;
  if (rate) lane.nextSlotAt = Math.max(now - TIMER_SLACK_MS, lane.nextSlotAt) + 1000 / rate;
  lane.unansweredSince ??= now;
  lane.inFlight[kind]++;
  lane.inFlight.bytes += bytesOf(group);
}

/** There is no `attempt` when no request was made, and there are no verdicts when the events could not be read. */
export function sendEnded(
  lane: Lane,
  send: Send,
  verdicts: Verdict[],
  attempt: Attempt | undefined,
  now: number,
): void {
  const { inFlight, breaker: before } = lane;
  inFlight[send.kind]--;
  inFlight.bytes -= bytesOf(send.group);
  lane.unansweredSince = requestsInFlight(lane) > 0 ? now : undefined;
  for (const verdict of verdicts) addVerdict(lane, verdict);
  if (send.group[0]?.parcel && verdicts[0]) parcelEnded(lane, send.group[0], verdicts[0], attempt);
  if (verdicts.length === 0) {
    for (const { delivery } of send.group) lane.taken.delete(delivery.event_seq);
    putBack(lane);
    // The next poll finds them again. Reading at once could fail in a loop.
    lane.unread.ordinary = false;
    lane.unread.urgent = false;
  }
  if (!attempt) return;

  const settings = lane.setup.settings ?? send.settings;
  const probe = send.held && send.kind === "ordinary";
  const ownEvent = send.group.every(({ delivery }) => isOwn(delivery.type));
  lane.breaker = afterAttempt(before, attempt.outcome, settings, {
    now,
    latencyMs: attempt.latencyMs,
    probe,
    ownEvent,
  });
  if (asksForRest(attempt.outcome)) lane.nextTryAt = now + settings.breaker_probe_seconds * 1000;
  if (send.held) lane.lastHeldAt = now;
  if (isOpen(before) && !isOpen(lane.breaker)) lane.bringForward = "all";
  else if (attempt.outcome.delivered && before.breaker_failures > 0) lane.recovered = true;
  const blocks = settings.ordered && verdicts.some(isRetry);
  if (blocks) lane.blockedUntil = Infinity;
  if (blocks || send.held || lane.bringForward || isHeld(lane.breaker, now)) readAgain(lane);
}

const isRetry = ({ state }: Verdict): boolean => state === "retrying";

export function settled(lane: Lane, verdicts: Verdict[]): void {
  for (const { event_seq } of verdicts) lane.taken.delete(event_seq);
  lane.unsettled -= verdicts.length;
  if (!lane.verdicts.some(isRetry)) lane.blockedUntil = 0;
  // Only a new read learns when those retries are due: one that is under way has skipped them.
  if (verdicts.some(isRetry)) lane.unread.ordinary = lane.unread.urgent = true;
}

export function leaving(lane: Lane): void {
  lane.phase = "leaving";
  putBack(lane);
}
