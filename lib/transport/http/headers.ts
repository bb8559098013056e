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

/** A request's headers but for its signature and credentials, each name followed by its value. */
export function plainHeaders(target: EffectiveTarget, request: RenderedRequest, id: string): string[] {
  let [contentType, userAgent] = [request.contentType, USER_AGENT];
  const others: string[] = [];
  for (const [name, value] of Object.entries(request.headers ?? target.headers)) {
    if (name.toLowerCase() === "content-type") contentType = value;
    else if (name.toLowerCase() === "user-agent") userAgent = value;
    else others.push(name, value);
  }
  return ["Content-Type", contentType, "Webhook-Id", id, "User-Agent", userAgent, ...others];
}

export function methodOf({ format, method }: EffectiveTarget): string {
  return FORMATS[format].method ?? method;
}
