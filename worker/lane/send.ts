import type { LaneSettings } from "@/lib/config/fields";
import { isOwn } from "@/lib/events/catalogue/catalogue";
import { formatRateLimit } from "@/lib/payload/formats/limits";
import { afterTry, isHeld, isOpen } from "@/lib/policy/breaker";
import { isExpired } from "@/lib/policy/destination";
import { verdictUnsent } from "@/lib/policy/verdict";
import { countTry } from "@/lib/queue/report";
import { type Attempt, attempt } from "./attempt";
import { type Ready, takeBatch } from "./batch";
import type { Lane } from "./lane";

type Kind = "ordinary" | "priority";

/** Timers fire late. A rate-limited lane may make up this much of it. */
const TIMER_SLACK_MS = 2;

/** With this many bytes of events in flight, a lane starts no further request beside them. */
const MOST_BYTES_FLYING = 32 * 1024 * 1024;

/** Priority events have one slot of their own, and may also use the others. */
export function hasSlot({ flying }: Lane, { concurrency }: LaneSettings, kind: Kind, held: boolean): boolean {
  // On a held lane the only ordinary request is the probe.
  const most = (held && kind === "ordinary") || flying.bytes >= MOST_BYTES_FLYING ? 1 : concurrency;
  return flying[kind] < most && flying.ordinary + flying.priority <= concurrency;
}

/** Starts every request that the lane may start now. Says when to come back, if waiting is all that it takes. */
export function sendReady(lane: Lane, settings: LaneSettings, now: number, onLanded: () => void): number {
  const held = isHeld(lane.breaker, now);
  for (const kind of ["priority", "ordinary"] as const) {
    const queue = lane.holdings[kind];
    while (queue.length > 0 && lane.hasRoomForVerdicts && hasSlot(lane, settings, kind, held)) {
      if (now < lane.nextSlotAt) return lane.nextSlotAt;
      const taken = held || kind === "priority" ? queue.splice(0, 1) : takeBatch(queue, settings, now);
      if ("until" in taken) return taken.until;

      const group = taken.filter(({ delivery, target }) => {
        const expired = isExpired(delivery, target, now);
        if (expired) lane.judge(verdictUnsent(delivery, "expired"));
        return !expired;
      });
      if (group[0]) {
        const rate = settings.rate_limit_per_second ?? formatRateLimit(group[0].target.format);
        if (rate) lane.nextSlotAt = Math.max(now - TIMER_SLACK_MS, lane.nextSlotAt) + 1000 / rate;
        void fly(lane, settings, group, kind, held).then(onLanded);
      }
    }
  }
  return Infinity;
}

async function fly(lane: Lane, settings: LaneSettings, group: Ready[], kind: Kind, held: boolean): Promise<void> {
  const bytes = group.reduce((total, { delivery }) => total + delivery.bytes, 0);
  const { clock } = lane.services;
  lane.unansweredSince ??= clock.now();
  lane.flying[kind]++;
  lane.flying.bytes += bytes;
  try {
    const attempted = await attempt(lane.services, group, held);
    for (const verdict of attempted.verdicts) lane.judge(verdict);
    learn(lane, lane.setup.settings ?? settings, attempted, {
      probe: held && kind === "ordinary",
      ownEvent: group.every(({ delivery }) => isOwn(delivery.type)),
    });
  } catch (error) {
    lane.services.logFailure(error);
    lane.holdings.release(group.map(({ delivery }) => delivery));
    lane.holdings.putBackReady();
    // The next poll finds them again. Reading at once could fail in a loop.
    lane.unread.ordinary = false;
  }
  lane.flying[kind]--;
  lane.flying.bytes -= bytes;
  lane.unansweredSince = lane.flying.ordinary + lane.flying.priority > 0 ? clock.now() : undefined;
}

function learn(
  lane: Lane,
  settings: LaneSettings,
  { tried, carried, verdicts }: Attempt,
  { probe, ownEvent }: { probe: boolean; ownEvent: boolean },
): void {
  if (!tried) return;
  const { outcome, endedAt: now } = tried;
  const before = lane.breaker;
  lane.breaker = afterTry(before, outcome, settings, { now, probe, ownEvent });
  countTry(lane.tries, tried, carried);

  if (isOpen(before) && !isOpen(lane.breaker)) lane.hasten = "all";
  else if (outcome.delivered && before.breaker_failures > 0) lane.recovered = true;
  const blocks = settings.ordered && verdicts.some(({ state }) => state === "retrying");
  if (blocks) lane.blockedUntil = Infinity;
  if (blocks || lane.hasten || isHeld(lane.breaker, now)) lane.readAgain();

  if (!outcome.delivered) {
    const { category, status, error_code } = outcome;
    const facts = { target_key: lane.setup.lane.target_key, category, status, error_code, latency_ms: tried.latencyMs };
    const { log } = lane.services.ctx;
    // One line for a run of failures: a dead receiver would otherwise fill the log.
    if (isOpen(lane.breaker) && !isOpen(before)) log.warn(facts, "the breaker opened");
    else log[before.failed_tries === 0 ? "warn" : "debug"](facts, "a request failed");
  } else if (before.failed_tries > 0) {
    lane.services.ctx.log.info({ target_key: lane.setup.lane.target_key }, "requests succeed again");
  }
}
