import type { LaneSettings } from "@/lib/config/fields";
import type { Outcome } from "./outcome";

/** What a lane has learnt about its receiver. The names are the columns of `lanes`; times are epoch milliseconds. */
export interface Circuit {
  breaker_failures: number;
  breaker_opened_at: number | null;
  failed_probes: number;
  next_probe_at: number | null;
  hold_until: number | null;
  failed_tries: number;
  failing_since: number | null;
  failed_producer_event: boolean;
}

export const CLOSED: Circuit = {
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

export function isOpen(circuit: Circuit): boolean {
  return circuit.breaker_opened_at !== null;
}

/** Whether the breaker or a Retry-After keeps ordinary deliveries waiting. */
export function isHeld(circuit: Circuit, now: number): boolean {
  return isOpen(circuit) || (circuit.hold_until ?? 0) > now;
}

/** When a held lane may next send: its probe, or the end of the Retry-After. */
export function heldUntil(circuit: Circuit): number {
  return Math.max(circuit.next_probe_at ?? 0, circuit.hold_until ?? 0);
}

export function afterTry(
  circuit: Circuit,
  outcome: Outcome,
  settings: BreakerSettings,
  { now, probe, ownEvent }: { now: number; probe: boolean; ownEvent: boolean },
): Circuit {
  if (outcome.delivered) {
    // One request that got through does not take back what the receiver asked of the others.
    return (circuit.hold_until ?? 0) > now ? { ...CLOSED, hold_until: circuit.hold_until } : CLOSED;
  }
  const next: Circuit = {
    ...circuit,
    breaker_failures: circuit.breaker_failures + Number(outcome.countsForBreaker),
    hold_until: Math.max(circuit.hold_until ?? 0, outcome.retryAfter ?? 0) || null,
    failed_tries: circuit.failed_tries + 1,
    failing_since: circuit.failing_since ?? now,
    failed_producer_event: circuit.failed_producer_event || !ownEvent,
  };
  const { breaker_threshold: threshold, breaker_probe_seconds: firstWait } = settings;
  if (isOpen(circuit)) {
    if (!probe) return next;
    next.failed_probes += Number(outcome.countsForBreaker);
  } else {
    if (threshold === 0 || next.breaker_failures < threshold) return next;
    next.breaker_opened_at = now;
  }
  const waitSeconds = Math.min(firstWait * 2 ** next.failed_probes, Math.max(firstWait, LONGEST_PROBE_SECONDS));
  return { ...next, next_probe_at: now + waitSeconds * 1000 };
}
