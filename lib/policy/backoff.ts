import type { EffectiveTarget } from "@/lib/config/fields";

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
