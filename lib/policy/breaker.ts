import type { LaneSettings } from "@/lib/config/fields";
import type { Outcome } from "@/lib/transport/outcome";

/** What a lane has learnt about its receiver. The names are the columns of `lanes`; times are epoch milliseconds. */
export interface Breaker {
  breaker_failures: number;
  breaker_opened_at: number | null;
  failed_probes: number;
  next_probe_at: number | null;
  hold_until: number | null;
  failed_tries: number;
  failing_since: number | null;
  failed_producer_event: boolean;
}

export const CLOSED: Breaker = {
  breaker_failures: 0,
  breaker_opened_at: null,
  failed_probes: 0,
  next_probe_at: null,
  hold_until: null,
  failed_tries: 0,
  failing_since: null,
  failed_producer_event: false,
};

const LONGEST_PROBE_SECONDS = 300;

type BreakerSettings = Pick<LaneSettings, "breaker_threshold" | "breaker_probe_seconds">;

export function isOpen(breaker: Breaker): boolean {
  return breaker.breaker_opened_at !== null;
}

/** Whether the breaker, a 429 or a Retry-After keeps deliveries waiting. */
export function isResting(breaker: Breaker, now: number): boolean {
  return isOpen(breaker) || breaker.next_probe_at !== null || (breaker.hold_until ?? 0) > now;
}

/** When a resting lane may next send: its probe, or the end of the Retry-After. */
export function restsUntil(breaker: Breaker): number {
  return Math.max(breaker.next_probe_at ?? 0, breaker.hold_until ?? 0);
}

/** A 429 that names no time. The lane is then probed, as past an open breaker. */
export function asksForRest(outcome: Outcome): boolean {
  return !outcome.delivered && outcome.status === 429 && outcome.retryAfter === undefined;
}

export function afterAttempt(
  breaker: Breaker,
  outcome: Outcome,
  settings: BreakerSettings,
  { now, latencyMs = 0, probe, ownEvent }: { now: number; latencyMs?: number; probe: boolean; ownEvent: boolean },
): Breaker {
  // A mail server that puts off one recipient works.
  if (outcome.delivered || outcome.error_code === "mail_recipient_deferred") {
    // A success does not cancel a Retry-After that another request was given.
    return (breaker.hold_until ?? 0) > now ? { ...CLOSED, hold_until: breaker.hold_until } : CLOSED;
  }
  const next: Breaker = {
    ...breaker,
    breaker_failures: breaker.breaker_failures + Number(outcome.countsForBreaker),
    hold_until: Math.max(breaker.hold_until ?? 0, outcome.retryAfter ?? 0) || null,
    failed_tries: breaker.failed_tries + 1,
    failing_since: breaker.failing_since ?? now - latencyMs,
    failed_producer_event: breaker.failed_producer_event || !ownEvent,
  };
  const { breaker_threshold: threshold, breaker_probe_seconds: firstWait } = settings;
  if (isOpen(breaker)) {
    if (!probe) return next;
    next.failed_probes += Number(outcome.countsForBreaker);
  } else {
    const next_probe_at = asksForRest(outcome) ? now + firstWait * 1000 : null;
    if (threshold === 0 || next.breaker_failures < threshold) return { ...next, next_probe_at };
    next.breaker_opened_at = now;
  }
  const waitSeconds = Math.min(firstWait * 2 ** next.failed_probes, Math.max(firstWait, LONGEST_PROBE_SECONDS));
  return { ...next, next_probe_at: now + waitSeconds * 1000 };
}
