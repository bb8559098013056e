import type { z } from "zod";
import { memoize } from "@/lib/base/memoize";
import { scrubFromLogs } from "@/lib/base/scrub";
import type { Configuration } from "@/lib/config/configuration";
import { type Block, defaultsSchema, targetSchema } from "@/lib/config/fields";
import { membersOf, visibilityOf } from "@/lib/config/visibility";

/** A header or claim with another name holds ordinary words, such as `urgent`. Hiding those would garble the log. */
const SECRET_NAME = /auth|token|key|secret|pass|sign|cookie|session|credential|jwt/i;

/** Nothing logs these on purpose. This is for the error that nobody foresaw. */
export function scrubConfiguration({ blocks, sources }: Configuration): void {
  for (const { key, old_keys, secret = "" } of sources.values()) {
    scrubFromLogs([key, secret, ...old_keys.map((old) => old.key)]);
  }
  for (const block of blocks.values()) scrubBlock(block);
}

/** Once for each: a block that has not changed is the same object after every load. */
const scrubBlock = memoize(({ defaults, targets = [] }: Block): void => {
  const found = [
    ...unloggable(defaultsSchema, defaults),
    ...targets.flatMap((target) => [...unloggable(targetSchema, target), target.signature?.previous?.secret]),
  ];
  scrubFromLogs(found.filter((text) => typeof text === "string"));
});

/** What the log must not show of a value, by the visibility of its members. */
export function unloggable(schema: z.ZodType, value: unknown): unknown[] {
  const members = (value ?? {}) as Record<string, unknown>;
  return Object.entries(membersOf(schema, value) ?? {}).flatMap(([name, member]) => {
    const own = members[name];
    const visibility = visibilityOf(member);
    if (visibility === "secret") return [own, process.env[String(members[`${name}_env`])]];
    if (visibility === "origin") return beyondOrigin(String(own ?? process.env[String(members[`${name}_env`])]));
    if (own === undefined) return [];
    if (visibility === "names") return Object.entries(own as object).flatMap(ifSecret);
    return [...unloggable(member, own), ...(visibility === "admin" ? [own].flat() : [])];
  });
}

function ifSecret([name, value]: [string, unknown]): unknown[] {
  return SECRET_NAME.test(name) || looksLikeKey(String(value)) ? [value] : [];
}

function beyondOrigin(text: string): string[] {
  const url = URL.parse(text);
  if (!url) return [];
  const path = url.pathname + url.search;
  // A plain path, such as /worker, also turns up in a stack trace. With its host it cannot.
  const whole = looksLikeKey(path) ? path : url.host + path;
  return [url.password, path === "/" ? "" : whole, url.search.slice(1)];
}

function looksLikeKey(text: string): boolean {
  return (text.match(/[\w+=-]{16,}/g) ?? []).some((word) => /\d|[a-z][A-Z]/.test(word));
}
