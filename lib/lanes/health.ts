import type { ConfiguredLane } from "@/lib/config/lanes";
import { deliveryId } from "@/lib/deliveries/delivery";
import { explainFailure } from "@/lib/deliveries/explain";
import type { DeadLetterGroup } from "@/lib/deliveries/schemas";
import { formatRateLimit } from "@/lib/payload/formats/limits";
import type { LaneRow } from "./rows";
import type { Health, Hold, Reason } from "./schemas";

export function healthOf(row: LaneRow): Health {
  if (row.breaker_opened_at || row.failed_tries >= 3) return "down";
  if (row.retrying > 0 || row.dead_letter > 0) return "degraded";
  return row.last_attempt_at ? "healthy" : "idle";
}

/** The latest failure while the receiver is still failing; else what made the latest dead letter. */
export function reasonOf(row: LaneRow, latestDead?: DeadLetterGroup): Reason | null {
  const { last_failure_category: category, last_failure_status: status, last_failure_code: error_code } = row;
  const since = row.failing_since ?? row.breaker_opened_at ?? row.last_failure_at;
  if (category && since && (healthOf(row) === "down" || row.retrying > 0)) {
    return { ...explainFailure({ category, status, error_code }), category, status, since: since.toISOString() };
  }
  if (!latestDead) return null;
  const { explanation, last_status, first_at } = latestDead;
  return { ...explanation, category: latestDead.category, status: last_status, since: first_at };
}

export function holdOf(row: LaneRow, lane: ConfiguredLane | undefined): Hold | null {
  const hold = (kind: Hold["kind"], message: string, until?: Date | null): Hold => ({
    kind,
    message,
    until: until?.toISOString() ?? null,
    delivery_id: null,
  });
  if (row.state === "disabled" || !lane) return null;
  if (row.state === "paused") return hold("paused", "It is paused. Deliveries queue, and do not age.");
  if (row.breaker_opened_at) {
    const until = row.hold_until && row.hold_until > (row.next_probe_at ?? 0) ? row.hold_until : row.next_probe_at;
    return hold("breaker", "The breaker is open. Deliveries wait until a probe gets through.", until);
  }
  if (row.hold_until) return hold("retry_after", "The receiver asked for a pause, with Retry-After.", row.hold_until);
  if (lane.settings.ordered && row.first_retry) {
    const message = "It keeps strict order, and the first in line is waiting for a retry.";
    return { ...hold("ordered", message, new Date(row.first_retry.due_at)), delivery_id: deliveryId(row.first_retry) };
  }
  const rate = Math.min(
    lane.settings.rate_limit_per_second ?? Infinity,
    formatRateLimit(lane.target.format) ?? Infinity,
  );
  if (rate < Infinity && row.oldest_due_seconds >= 1) return hold("rate_limit", `It sends at most ${rate} a second.`);
  return null;
}
