import type { EffectiveTarget } from "@/lib/config/fields";
import type { Category } from "@/lib/events/delivery";
import type { Outcome } from "../outcome";

const TRANSIENT_4XX = [408, 429];
export const PAYLOAD_REJECTIONS = [400, 413, 415, 422];

export function outcomeOf(
  { status, retryAfter }: { status: number; retryAfter?: string },
  target: Pick<EffectiveTarget, "retry_on" | "retry_max_seconds">,
  now: number,
): Outcome {
  if (status >= 200 && status < 300) return { delivered: true, status };

  const transient = status >= 500 || TRANSIENT_4XX.includes(status);
  const retry = transient || (target.retry_on === "any" && status !== 410);
  const askedMs = retry ? retryAfterMs(retryAfter, now) : 0;
  const payloadRefused = PAYLOAD_REJECTIONS.includes(status);
  return {
    delivered: false,
    category: categoryOf(status),
    status,
    retry,
    countsForBreaker: !payloadRefused,
    payloadRefused,
    retryAfter: askedMs > 0 ? now + Math.min(askedMs, target.retry_max_seconds * 1000) : undefined,
  };
}

function categoryOf(status: number): Category {
  if (status === 410) return "gone";
  if (status >= 500) return "http_500";
  return status >= 400 ? "http_400" : "http_300";
}

/** Seconds, which Discord gives with a fraction, or an HTTP date. Anything else asks for nothing. */
function retryAfterMs(header: string | undefined, now: number): number {
  const text = header?.trim() ?? "";
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  if (!/\d\d:\d\d:\d\d/.test(text)) return 0;
  // The oldest form of an HTTP date names no zone, and is GMT all the same.
  return Date.parse(/ \d{4}$/.test(text) ? `${text} GMT` : text) - now || 0;
}
