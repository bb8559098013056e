import type { Destination } from "@/lib/base/url";
import { VERSION } from "@/lib/base/version";
import type { EffectiveTarget } from "@/lib/config/fields";
import { OutboundError } from "../error-codes";

export const USER_AGENT = `Tierhook/${VERSION}`;

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}

export function isHeaderValue(value: string): boolean {
  return /^[\t\x20-\x7e\xa0-\xff]*$/.test(value);
}

export function secretInHeader(secret: string): string {
  if (!isHeaderValue(secret)) throw new OutboundError("secret_unsendable");
  return secret;
}

export function basicAuthorization(credentials: string): string {
  return `Basic ${Buffer.from(credentials).toString("base64")}`;
}

export function authHeaderName({ auth }: EffectiveTarget): string | undefined {
  if (auth.mode === "none") return undefined;
  return auth.mode === "custom" ? auth.header : "Authorization";
}

/** The URL's `user:password@`, unless the target's `auth` needs the same header. */
export function urlAuthorization(target: EffectiveTarget, { credentials }: Destination): string | undefined {
  if (!credentials || authHeaderName(target)?.toLowerCase() === "authorization") return undefined;
  return basicAuthorization(credentials);
}

/** The headers that are the same in each request to a target. */
export function fixedHeaders(target: EffectiveTarget): [string, string][] {
  const others = Object.entries(target.headers).filter(([name]) => !isReplaceable(name));
  return [["User-Agent", ownHeader(target, "user-agent") ?? USER_AGENT], ...others];
}

export function contentTypeOf(target: EffectiveTarget, request: { contentType: string }): string {
  return ownHeader(target, "content-type") ?? request.contentType;
}

/** Tierhook sends these unless the target's `headers` has its own. */
export function isReplaceable(name: string): boolean {
  return /^(user-agent|content-type)$/i.test(name);
}

function ownHeader({ headers }: EffectiveTarget, name: string): string | undefined {
  for (const key in headers) if (key.toLowerCase() === name) return headers[key];
  return undefined;
}
