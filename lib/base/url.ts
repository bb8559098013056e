import querystring from "node:querystring";

/** The schemes that a target's URL may have. `lib/transport/sender.ts` names the transport of each. */
const SCHEMES = {
  http: { port: 80, secure: false },
  https: { port: 443, secure: true },
  smtp: { port: 25, secure: false },
  smtps: { port: 465, secure: true },
  mqtt: { port: 1883, secure: false },
  mqtts: { port: 8883, secure: true },
};
export type Scheme = keyof typeof SCHEMES;

/** A URL taken apart for sending. */
export interface Destination {
  origin: string;
  secure: boolean;
  /** In lower case; an IPv6 address has no brackets. */
  host: string;
  port: number;
  /** The path and query as typed. */
  path: string;
  /** `user:password`, unescaped. */
  credentials?: string;
}

// WHATWG's parser resolves `..` and re-escapes the query, which breaks signed URLs. It gets the host and port only.
const PARTS = /^\w+:\/\/(?:([^/?#\\]*)@)?([^/?#@\\]+)([/?][^#]*)?(?:#.*)?$/i;

export function schemeOf(url: string): Scheme | undefined {
  const scheme = url.slice(0, Math.max(url.indexOf("://"), 0)).toLowerCase();
  return Object.hasOwn(SCHEMES, scheme) ? (scheme as Scheme) : undefined;
}

/** The URL's parts, or what is wrong with it. The reason never quotes the URL, which may hold a credential. */
export function parseUrl(url: string): Destination | { problem: string } {
  const scheme = schemeOf(url);
  if (!scheme) return { problem: "The URL must start with http:// or https://, or with smtp(s):// or mqtt(s)://." };
  if (/^\w+:\/\/(?:[^/?#]*@)?[^/?#@]*\{[{%][^/?#@]*(?:[/?#]|$)/.test(url)) {
    return { problem: "Liquid can stand in the URL's path and query, but not in its host or port." };
  }
  if (/[\p{Cc}\p{Cs}]/u.test(url) || /\s/.test(withoutLiquid(url))) {
    return { problem: "The URL holds a space, a line break or a broken character. Write a space as %20." };
  }
  const [, userinfo, authority = "", rest = ""] = PARTS.exec(url) ?? [];
  const parsed = URL.parse(`http://${authority}`);
  if (!parsed || parsed.port === "0") {
    return { problem: "The URL's host or port is not valid. In a password, write / ? and # as %2F, %3F and %23." };
  }
  const { secure, port: usualPort } = SCHEMES[scheme];
  const port = Number(/:(\d+)$/.exec(authority)?.[1] ?? usualPort);
  return {
    origin: `${scheme}://${parsed.hostname}${port === usualPort ? "" : `:${port}`}`,
    secure,
    host: parsed.hostname.replace(/^\[|\]$/g, ""),
    port,
    path: escapeNonAscii(rest.startsWith("/") ? rest : `/${rest}`),
    credentials: userinfo && querystring.unescape(escapeNonAscii(userinfo.includes(":") ? userinfo : `${userinfo}:`)),
  };
}

/** The shape of a URL that holds Liquid: a letter stands for each value, and the tags are gone. */
export function withoutLiquid(url: string): string {
  return url.replace(/\{\{.*?\}\}|\{%[ -].*?%\}|\{%[a-z]+ .*?%\}/g, (mark) => (mark[1] === "{" ? "x" : ""));
}

/** Scheme, host and port: all of a URL that may be shown to anyone. Empty when the URL is not valid. */
export function originOf(url: string): string {
  const destination = parseUrl(url);
  return "problem" in destination ? "" : destination.origin;
}

/** A request line is ASCII, so other characters cannot go as typed. */
function escapeNonAscii(text: string): string {
  return text.replace(/\P{ASCII}+/gu, encodeURIComponent);
}
