import type { EffectiveTarget } from "@/lib/config/fields";
import type { Category, DeliveryKey, HoldReason, StoredAttempt, Unneeded } from "@/lib/events/delivery";
import type { Outcome } from "@/lib/transport/outcome";

const MOST_JITTER = 0.25;

/** When retry number `retry` is due, in epoch milliseconds. `chance` is from 0 to 1. */
export function retryDueAt(
  retry: number,
  target: Pick<EffectiveTarget, "retry_base_seconds" | "retry_max_seconds">,
  { now, chance, retryAfter }: { now: number; chance: number; retryAfter?: number },
): number {
  const longestMs = target.retry_max_seconds * 1000;
  const waitMs = Math.min(target.retry_base_seconds * 1000 * 2 ** (retry - 1), longestMs) * (1 + MOST_JITTER * chance);
  return retryAfter === undefined ? now + waitMs : Math.max(retryAfter, now + Math.min(waitMs, longestMs));
}

/** What the rules need to know of a waiting delivery. */
export interface Waiting extends DeliveryKey {
  attempts: number;
  attempts_at_replay: number;
  replays: number;
  history: StoredAttempt[];
}

/** What becomes of a delivery's row. Members that are absent stay as they are. Times are epoch milliseconds. */
export interface Verdict extends DeliveryKey {
  /** As it was read: a verdict does not apply to a delivery that has been replayed since. */
  replays: number;
  /** Absent when it only changes lanes. */
  state?: "delivered" | "retrying" | "dead_letter" | "discarded" | "pending";
  /** With `pending`: why it waits until `due_at`. */
  held?: HoldReason;
  to_lane?: number;
  attempts?: number;
  history?: StoredAttempt[];
  last_status?: number;
  category?: Category;
  error_code?: string;
  last_attempt_at?: number;
  due_at?: number;
  /** What the lane has now told, as rows of these tables. It is stored with this verdict. */
  told?: { tellings: object[]; budgets: object[] };
}

export interface Attempt {
  outcome: Outcome;
  startedAt: number;
  endedAt: number;
  latencyMs: number;
  /** Made while the lane was resting: a probe, or a priority event's one attempt. */
  free: boolean;
  /** From 0 to 1, for the jitter. One per request, so that a batch stays together. */
  chance: number;
  note?: string;
  summary?: StoredAttempt["summary"];
}

type RetrySettings = Pick<EffectiveTarget, "max_attempts" | "retry_base_seconds" | "retry_max_seconds">;

export function verdictAfterAttempt(delivery: Waiting, target: RetrySettings, attempt: Attempt): Verdict {
  const { event_seq, slot, replays, history } = delivery;
  const { outcome, startedAt: at, latencyMs: latency_ms, summary } = attempt;
  const note = outcome.note ?? attempt.note;
  const attempts = delivery.attempts + 1;
  const last_status = outcome.status;
  if (outcome.delivered) {
    const entry = { attempt: attempts, at, latency_ms, status: last_status, note, summary };
    const state = "delivered";
    return { event_seq, slot, replays, state, attempts, last_status, history: withAttempt(history, entry) };
  }

  const { category, error_code, retryAfter, reached } = outcome;
  const entry: StoredAttempt = {
    attempt: attempts,
    at,
    latency_ms,
    status: last_status,
    category,
    error_code,
    note,
    reached,
    summary,
  };
  const failed = { event_seq, slot, replays, last_status, category, error_code, last_attempt_at: at };
  // While the receiver is known to be failing, only its refusal of this very payload ends a delivery.
  if (attempt.free && (outcome.retry || outcome.countsForBreaker)) {
    return { ...failed, state: "retrying", due_at: attempt.endedAt, history: withFreeAttempt(history, entry) };
  }

  const spent = { ...failed, attempts, history: withAttempt(history, entry) };
  const used = attempts - delivery.attempts_at_replay;
  if (!outcome.retry || used >= target.max_attempts) return { ...spent, state: "dead_letter" };
  const due_at = retryDueAt(used, target, { now: attempt.endedAt, chance: attempt.chance, retryAfter });
  return { ...spent, state: "retrying", due_at };
}

/** Free attempts in a row that end alike share one entry, so that days of probes do not fill the history. */
function withFreeAttempt(history: StoredAttempt[], entry: StoredAttempt): StoredAttempt[] {
  const last = history.at(-1);
  const alike = last?.free && last.status === entry.status && last.error_code === entry.error_code;
  return alike
    ? [...history.slice(0, -1), { ...entry, free: true, repeated: (last.repeated ?? 1) + 1 }]
    : withAttempt(history, { ...entry, free: true });
}

/** A long history keeps how it began and how it goes now. The attempts' numbers show the gap. */
function withAttempt(history: StoredAttempt[], entry: StoredAttempt): StoredAttempt[] {
  return history.length < 50 ? [...history, entry] : [...history.slice(0, 10), ...history.slice(-39), entry];
}

export function verdictUnsent({ event_seq, slot, replays }: Waiting, category: Category, error_code?: string): Verdict {
  return { event_seq, slot, replays, state: "dead_letter", category, error_code };
}

export function verdictUnneeded({ event_seq, slot, replays }: Waiting, why: Unneeded): Verdict {
  return { event_seq, slot, replays, state: "discarded", error_code: why };
}

export function verdictHeld({ event_seq, slot, replays }: Waiting, held: HoldReason, until: number): Verdict {
  return { event_seq, slot, replays, state: "pending", held, due_at: until };
}

export function verdictMoved({ event_seq, slot, replays }: Waiting, to_lane: number, now: number): Verdict {
  return { event_seq, slot, replays, to_lane, due_at: now };
}
