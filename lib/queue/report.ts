import type { StoredAttempt } from "@/lib/events/delivery";
import type { Breaker } from "@/lib/policy/breaker";
import type { Attempt, Verdict } from "@/lib/policy/verdict";

/** Upper bounds of the latency buckets; one more bucket takes the rest. Stored counts depend on this list. */
export const LATENCY_BOUNDS_MS: readonly number[] = [2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10000, 30000];

export function latencyBucket(latencyMs: number): number {
  const index = LATENCY_BOUNDS_MS.findIndex((bound) => latencyMs <= bound);
  return index === -1 ? LATENCY_BOUNDS_MS.length : index;
}

/** What a lane has done since it was last settled. */
export interface LaneReport {
  lane: { id: number; fence: number; breaker_epoch: number };
  breaker: Breaker;
  stats: AttemptStats;
  verdicts: Verdict[];
}

/** The names are columns of `lane_stats` and `lanes`. */
export interface AttemptStats {
  delivered: number;
  failed: number;
  latency_sum_ms: number;
  latency_max_ms: number;
  latency_counts: number[];
  last_attempt_at?: number;
  last_delivered_at?: number;
  /** By the mail that was delivered last. */
  refused_recipients?: string[];
  last_failure_at?: number;
  last_failure_category?: string;
  last_failure_code?: string;
  last_failure_status?: number;
}

export function noAttempts(): AttemptStats {
  return {
    delivered: 0,
    failed: 0,
    latency_sum_ms: 0,
    latency_max_ms: 0,
    latency_counts: Array(LATENCY_BOUNDS_MS.length + 1).fill(0),
  };
}

/** A request counts once for each delivery that it carried. */
export function countAttempt(
  stats: AttemptStats,
  { outcome, startedAt, endedAt, latencyMs, free }: Attempt,
  deliveries: number,
): void {
  const bucket = latencyBucket(latencyMs);
  stats.latency_counts[bucket] = (stats.latency_counts[bucket] ?? 0) + deliveries;
  stats.latency_sum_ms += latencyMs * deliveries;
  stats.latency_max_ms = Math.max(stats.latency_max_ms, latencyMs);
  stats.last_attempt_at = startedAt;
  if (outcome.delivered) {
    stats.delivered += deliveries;
    stats.last_delivered_at = endedAt;
    stats.refused_recipients = outcome.refused;
    return;
  }
  stats.failed += deliveries;
  // The refusal of one payload is not why the lane rests.
  if (free && outcome.payloadRefused) return;
  stats.last_failure_at = endedAt;
  stats.last_failure_category = outcome.category;
  stats.last_failure_code = outcome.error_code;
  stats.last_failure_status = outcome.status;
}

// Nearly every delivery arrives at its first attempt, with nothing to remark. `finished_deliveries` keeps such an attempt
// in columns: as JSON in `history`, it would take more disk and be a tenth of the database's work in a drain.

export function loneAttempt({ state, history }: Verdict): StoredAttempt | undefined {
  const first = state === "delivered" && history?.length === 1 ? history[0] : undefined;
  return first?.note || first?.summary ? undefined : first;
}

/** SQL for all the attempts of a finished delivery. */
export const WHOLE_HISTORY = `case when sent_at is null then history else history || jsonb_strip_nulls(jsonb_build_object(
  'attempt', attempts, 'at', (ms(sent_at))::bigint, 'latency_ms', latency_ms, 'status', last_status)) end`;
