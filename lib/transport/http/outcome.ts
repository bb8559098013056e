import { jsonIn } from "@/lib/base/encoding";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { Category } from "@/lib/events/delivery";
import { FORMATS } from "@/lib/payload/formats";
import type { Outcome } from "../outcome";
import { type HttpAnswer, headersOf, textOf } from "./exchange";

const TRANSIENT_4XX = [408, 429];
export const PAYLOAD_REJECTIONS = [400, 413, 415, 422];

/** Only Tierhook's own code and numbers leave here, and nothing that the receiver wrote. */
export function outcomeOf(answer: HttpAnswer, target: EffectiveTarget, url: string, now: number): Outcome {
  const { status } = answer;
  const { failures, waitAfter } = FORMATS[target.format];
  const isSuccess = status >= 200 && status < 300;
  if (isSuccess && !failures) return { delivered: true, status };

  const text = textOf(answer);
  const said = { url, status, now, headers: headersOf(answer), text, json: Object(jsonIn(text)) };
  const [code, failure] = Object.entries(failures ?? {}).find(([, { is }]) => is(said)) ?? [];
  if (isSuccess && !failure) return { delivered: true, status };

  const transient = status >= 500 || TRANSIENT_4XX.includes(status);
  const retry = failure?.retry ?? (transient || (target.retry_on === "any" && status !== 410));
  const waitSeconds = waitAfter?.(said);
  const askedMs = waitSeconds === undefined ? retryAfterMs(said.headers["retry-after"], now) : waitSeconds * 1000;
  // A failure that a format knows lies with the target, whatever the status: the next payload would fare no better.
  const payloadRefused = !failure && PAYLOAD_REJECTIONS.includes(status);
  return {
    delivered: false,
    category: categoryOf(status),
    status,
    error_code: code && `${target.format}_${code}`,
    retry,
    countsForBreaker: !payloadRefused && !failure?.sparesBreaker,
    payloadRefused,
    retryAfter: retry && askedMs > 0 ? now + Math.min(askedMs, target.retry_max_seconds * 1000) : undefined,
  };
}

function categoryOf(status: number): Category {
  if (status === 410) return "gone";
  if (status >= 500) return "http_500";
  // A 2xx comes here when the service says with it that it has refused.
  return status >= 300 && status < 400 ? "http_300" : "http_400";
}

/** Seconds, perhaps with a fraction, or an HTTP date. Anything else asks for nothing. */
function retryAfterMs(header: string | undefined, now: number): number {
  const text = header?.trim() ?? "";
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  if (!/\d\d:\d\d:\d\d/.test(text)) return 0;
  // The oldest form of an HTTP date names no zone, and is GMT all the same.
  return Date.parse(/ \d{4}$/.test(text) ? `${text} GMT` : text) - now || 0;
}
