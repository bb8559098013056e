import querystring from "node:querystring";

/** A URL taken apart for sending. */
export interface Destination {
  origin: string;
  secure: boolean;
  /** In lower case; an IPv6 address has no brackets. */
  host: string;
  port: number;
  /** The path and query as typed. */
  path: string;
  /** The `Authorization` value for `user:password@`. */
  basicAuth?: string;
}

// WHATWG's parser resolves `..` and re-escapes the query, which breaks signed URLs. It gets the host and port only.
const PARTS = /^(https?):\/\/(?:([^/?#\\]*)@)?([^/?#@\\]+)([/?][^#]*)?(?:#.*)?$/i;

/** The URL's parts, or what is wrong with it. The reason never quotes the URL, which may hold a credential. */
export function parseUrl(url: string): Destination | { problem: string } {
  if (!/^https?:\/\//i.test(url)) return { problem: "The URL must start with http:// or https://." };
  if (/[\s\p{Cc}\p{Cs}]/u.test(url)) {
    return { problem: "The URL holds a space, a line break or a broken character. Write a space as %20." };
  }
  const [, scheme, userinfo, authority, rest = ""] = PARTS.exec(url) ?? [];
  const parsed = authority && URL.parse(`${scheme}://${authority}`);
  if (!parsed || parsed.port === "0") {
    return { problem: "The URL's host or port is not valid. In a password, write / ? and # as %2F, %3F and %23." };
  }
  const secure = parsed.protocol === "https:";
  return {
    origin: parsed.origin,
    secure,
    host: parsed.hostname.replace(/^\[|\]$/g, ""),
    port: Number(parsed.port) || (secure ? 443 : 80),
    path: escapeNonAscii(rest.startsWith("/") ? rest : `/${rest}`),
    basicAuth: userinfo ? basicAuthOf(userinfo) : undefined,
  };
}

/** Scheme, host and port: all of a URL that may be shown to anyone. Empty when the URL is not valid. */
export function originOf(url: string): string {
  const destination = parseUrl(url);
  return "problem" in destination ? "" : destination.origin;
}

function basicAuthOf(userinfo: string): string {
  const pair = userinfo.includes(":") ? userinfo : `${userinfo}:`;
  return `Basic ${Buffer.from(querystring.unescape(escapeNonAscii(pair))).toString("base64")}`;
}

/** A request line is ASCII, so these are the one thing that cannot go as typed. */
function escapeNonAscii(text: string): string {
  return text.replace(/\P{ASCII}+/gu, encodeURIComponent);
}
