// What a target's format knows of its service.
import { isTable } from "@/lib/base/text";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { Explanation } from "@/lib/events/delivery";
import { FORMATS } from "@/lib/payload/formats";
import type { ServiceAnswer, ServiceFailure } from "@/lib/payload/formats/format";
import type { Answer } from "./exchange";

export interface Reading {
  failure?: ServiceFailure;
  /** The format's name and its code for the failure. */
  error_code?: string;
  waitSeconds?: number;
}

export function methodOf({ format, method }: EffectiveTarget): string {
  return FORMATS[format].method ?? method;
}

export function readsAnswers({ format }: EffectiveTarget): boolean {
  return Boolean(FORMATS[format].failures ?? FORMATS[format].waitAfter);
}

/** Only Tierhook's own code and a number leave here, and nothing that the service wrote. */
export function readAnswer({ format }: EffectiveTarget, url: string, { status, kept }: Answer, now: number): Reading {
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
export const SERVICE_FAILURES: Record<string, Explanation> = Object.fromEntries(
  Object.entries(FORMATS).flatMap(([format, { failures = {} }]) =>
    Object.entries(failures).map(([code, { cause, next_step }]) => [`${format}_${code}`, { cause, next_step }]),
  ),
);
