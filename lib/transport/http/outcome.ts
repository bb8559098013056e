import { isTable } from "@/lib/base/text";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { Category } from "@/lib/events/delivery";
import { FORMATS } from "@/lib/payload/formats";
import type { ServiceFailure } from "@/lib/payload/formats/format";
import type { Outcome } from "../outcome";
import { type HttpAnswer, textOf } from "./exchange";

const TRANSIENT_4XX = [408, 429];
export const PAYLOAD_REJECTIONS = [400, 413, 415, 422];

export function outcomeOf(
  { status, retryAfter }: HttpAnswer,
  target: Pick<EffectiveTarget, "retry_on" | "retry_max_seconds">,
  now: number,
  verdict?: ServiceVerdict,
): Outcome {
  if (status >= 200 && status < 300 && !verdict?.failure) return { delivered: true, status };

  const { failure, error_code, waitSeconds } = verdict ?? {};
  const transient = status >= 500 || TRANSIENT_4XX.includes(status);
  const retry = failure?.retry ?? (transient || (target.retry_on === "any" && status !== 410));
  const askedMs = !retry ? 0 : waitSeconds === undefined ? retryAfterMs(retryAfter, now) : waitSeconds * 1000;
  // A failure that a format knows lies with the target, whatever the status: the next payload would fare no better.
  const payloadRefused = !failure && PAYLOAD_REJECTIONS.includes(status);
  return {
    delivered: false,
    category: categoryOf(status),
    status,
    error_code,
    retry,
    countsForBreaker: !payloadRefused && !failure?.sparesBreaker,
    payloadRefused,
    retryAfter: askedMs > 0 ? now + Math.min(askedMs, target.retry_max_seconds * 1000) : undefined,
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

/** What a target's format makes of its service's answer. */
interface ServiceVerdict {
  failure?: ServiceFailure;
  /** The format's name and its code for the failure. */
  error_code?: string;
  waitSeconds?: number;
}

export function readsAnswers({ format }: EffectiveTarget): boolean {
  return Boolean(FORMATS[format].failures ?? FORMATS[format].waitAfter);
}

/** Only Tierhook's own code and a number leave here, and nothing that the service wrote. */
export function readAnswer({ format }: EffectiveTarget, url: string, got: HttpAnswer, now: number): ServiceVerdict {
  const { failures = {}, waitAfter } = FORMATS[format];
  const text = textOf(got);
  const answer = { url, status: got.status, headers: got.kept?.headers ?? {}, text, json: membersIn(text), now };
  const [code, failure] = Object.entries(failures).find(([, { is }]) => is(answer)) ?? [];
  return { failure, error_code: code && `${format}_${code}`, waitSeconds: waitAfter?.(answer) };
}

function membersIn(text: string): Record<string, unknown> {
  try {
    const value = JSON.parse(text);
    return isTable(value) ? value : {};
  } catch {
    return {};
  }
}
