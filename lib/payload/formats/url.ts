/**
 * A URL without its last slash and its fragment, and its query with the `?`. Formats edit URLs as text, because a URL
 * parser would rewrite parts that have to be sent as they were typed.
 */
export function splitUrl(url: string): { base: string; query: string } {
  const [, base = "", query = ""] = /^([^?#]*)(\?[^#]*)?/.exec(url) ?? [];
  return { base: base.replace(/\/$/, ""), query };
}
