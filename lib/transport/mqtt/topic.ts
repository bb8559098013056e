import querystring from "node:querystring";

const MOST_BYTES = 65_535;
/** Wildcards, and what makes a broker hang up. */
const FORBIDDEN = /[+#\p{Cc}\p{Noncharacter_Code_Point}]/u;

/** The topic that a URL's path names, if one can publish to it. */
export function topicOf(path: string): string | undefined {
  const topic = querystring.unescape(path.slice(1));
  return topic && !FORBIDDEN.test(topic) && Buffer.byteLength(topic) <= MOST_BYTES ? topic : undefined;
}
