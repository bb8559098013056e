import type { Destination } from "@/lib/base/url";
import { VERSION } from "@/lib/base/version";
import type { EffectiveTarget } from "@/lib/config/fields";
import { FORMATS } from "@/lib/payload/formats";
import type { RenderedRequest } from "@/lib/payload/render";
import { OutboundError } from "../error-codes";

export const USER_AGENT = `Tierhook/${VERSION}`;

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

/** The target's own headers but for `Content-Type`, and the `User-Agent`. */
export function listedHeaders(headers: Record<string, string>): [string, string][] {
  const others = Object.entries(headers).filter(([name]) => !isReplaceable(name));
  return [["User-Agent", ownHeader(headers, "user-agent") ?? USER_AGENT], ...others];
}

export function contentTypeOf(target: EffectiveTarget, request: RenderedRequest): string {
  return ownHeader(request.headers ?? target.headers, "content-type") ?? request.contentType;
}

/** Tierhook sends these unless the target's `headers` has its own. */
export function isReplaceable(name: string): boolean {
  return /^(user-agent|content-type)$/i.test(name);
}

function ownHeader(headers: Record<string, string>, name: string): string | undefined {
  for (const key in headers) if (key.toLowerCase() === name) return headers[key];
  return undefined;
}

export function methodOf({ format, method }: EffectiveTarget): string {
  return FORMATS[format].method ?? method;
}
