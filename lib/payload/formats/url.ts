/**
 * A URL without its last slash and its fragment, and its query with the `?`. Formats edit URLs as text, because a URL
 * parser would rewrite parts that have to be sent as they were typed.
 */
export function splitUrl(url: string): { base: string; query: string } {
  const [, base = "", query = ""] = /^([^?#]*)(\?[^#]*)?/.exec(url) ?? [];
  return { base: base.replace(/\/$/, ""), query };
}

/** A URL's parameters, for a service that takes them in the body. */
export function parametersOf(url: string): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(splitUrl(url).query));
}

/** A URL with those of the parameters that are not empty. */
export function withParameters(base: string, parameters: Record<string, string | undefined>): string {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value ? `${name}=${encoded(value)}` : []));
  return given.length > 0 ? `${base}?${given.join("&")}` : base;
}

/** An answer as part of a URL. What needs no escape stays readable. */
export function encoded(answer = ""): string {
  return encodeURIComponent(answer.toWellFormed()).replace(/%(3A|40|2C)/g, decodeURIComponent);
}

/** Undefined for text that is not percent-encoded. */
export function decoded(part: string): string | undefined {
  try {
    return decodeURIComponent(part);
  } catch {
    return undefined;
  }
}

/** A server's address as people type it: perhaps with a slash at its end, or with no scheme. */
export function serverUrl(typed = "", scheme = "https"): string {
  return (typed.includes("://") ? typed : `${scheme}://${typed}`).replace(/(?<=[^/:])\/+$/, "");
}
