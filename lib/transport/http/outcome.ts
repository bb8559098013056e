import { isTable } from "@/lib/base/text";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { Category, Explanation } from "@/lib/events/delivery";
import { FORMATS } from "@/lib/payload/formats";
import type { ServiceAnswer, ServiceFailure } from "@/lib/payload/formats/format";
import type { Outcome, StoredFailure, Words } from "../outcome";
import type { HttpAnswer } from "./exchange";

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
    ...(error_code && { error_code }),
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

const BY_CATEGORY: Partial<Record<Category, Words>> = {
  http_300: ["The receiver answered with a redirect", "Redirects are not followed. Give the target the final URL."],
  http_400: ["The receiver refused the request", "Look in the receiver's log for its reason."],
  http_500: ["The receiver failed on the request", "Look in the receiver's log for the error."],
  gone: ["The receiver says that this URL is gone for good", "Give the target a new URL, or remove it."],
};

const REJECTED: Words = ["The receiver did not accept the body", "Check that it expects this target's format."];
const BEHIND_PROXY = "Check that the service behind it is running.";

const BY_STATUS: Record<number, Words> = {
  400: REJECTED,
  401: ["The receiver did not accept the credentials", "Check the target's authentication and signing secret."],
  403: ["The receiver denied access", "Check what the target's credentials are allowed to do."],
  404: ["The receiver has nothing at this path", "Check the path in the target's URL."],
  405: ["The receiver does not take this method at this path", "Check the target's method, and the path in its URL."],
  408: ["The receiver gave up waiting for the request", "Check the network between the worker and the receiver."],
  413: ["The body was too large for the receiver", "Lower max_files_per_event, or raise the receiver's limit."],
  415: ["The receiver does not take this content type", "Check that it expects this target's format."],
  422: REJECTED,
  429: ["The receiver is getting too many requests", "Give this target a rate limit."],
  502: ["The receiver's proxy got no valid answer", BEHIND_PROXY],
  503: ["The receiver is unavailable", "Check whether it is starting, overloaded or in maintenance."],
  504: ["The receiver's proxy got no answer in time", BEHIND_PROXY],
};

export function explain({ category, status, error_code }: StoredFailure): Explanation | undefined {
  const general = BY_CATEGORY[category];
  if (!general) return undefined;
  if (error_code && Object.hasOwn(SERVICE_FAILURES, error_code)) return SERVICE_FAILURES[error_code];
  const [cause, next_step] = BY_STATUS[status ?? 0] ?? general;
  return { cause: status ? `${cause} (HTTP ${status}).` : `${cause}.`, next_step };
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
export function readAnswer(
  { format }: EffectiveTarget,
  url: string,
  { status, kept }: HttpAnswer,
  now: number,
): ServiceVerdict {
  const { failures = {}, waitAfter } = FORMATS[format];
  const text = Buffer.concat(kept?.body ?? []).toString();
  const answer: ServiceAnswer = { url, status, headers: kept?.headers ?? {}, text, json: membersIn(text), now };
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

/** The words for every code that `readAnswer` gives. */
const SERVICE_FAILURES: Record<string, Explanation> = Object.fromEntries(
  Object.entries(FORMATS).flatMap(([format, { failures = {} }]) =>
    Object.entries(failures).map(([code, { cause, next_step }]) => [`${format}_${code}`, { cause, next_step }]),
  ),
);
