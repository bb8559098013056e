import type { Breaker } from "@/lib/policy/breaker";
import type { Try, Verdict } from "@/lib/policy/verdict";
import { LATENCY_BOUNDS_MS, latencyBucket } from "./latency";

/** What a lane has done since it was last settled. */
export interface LaneReport {
  lane: { id: number; fence: number; breaker_epoch: number };
  breaker: Breaker;
  tries: Tries;
  verdicts: Verdict[];
}

/** The names are columns of `lane_stats` and `lanes`. */
export interface Tries {
  delivered: number;
  failed: number;
  latency_sum_ms: number;
  latency_max_ms: number;
  latency_counts: number[];
  last_attempt_at?: number;
  last_delivered_at?: number;
  last_failure_at?: number;
  last_failure_category?: string;
  last_failure_code?: string;
  last_failure_status?: number;
}

export function noTries(): Tries {
  return {
    delivered: 0,
    failed: 0,
    latency_sum_ms: 0,
    latency_max_ms: 0,
    latency_counts: Array(LATENCY_BOUNDS_MS.length + 1).fill(0),
  };
}

/** A request counts once for each delivery that it carried. */
export function countTry(
  tries: Tries,
  { outcome, startedAt, endedAt, latencyMs, free }: Try,
  deliveries: number,
): void {
  const bucket = latencyBucket(latencyMs);
  tries.latency_counts[bucket] = (tries.latency_counts[bucket] ?? 0) + deliveries;
  tries.latency_sum_ms += latencyMs * deliveries;
  tries.latency_max_ms = Math.max(tries.latency_max_ms, latencyMs);
  tries.last_attempt_at = startedAt;
  if (outcome.delivered) {
    tries.delivered += deliveries;
    tries.last_delivered_at = endedAt;
    return;
  }
  tries.failed += deliveries;
  // The refusal of one payload is not why the lane is held.
  if (free && outcome.payloadRefused) return;
  tries.last_failure_at = endedAt;
  tries.last_failure_category = outcome.category;
  tries.last_failure_code = outcome.error_code;
  tries.last_failure_status = outcome.status;
}
