// Text on its way from bytes, into a column, a shell and a terminal. The pages import this module.
import { TierhookError } from "./errors";

/** By their first bytes: a byte-order mark, or the zeros around an ASCII character. UTF-32 begins like UTF-16. */
const WIDE_ENCODINGS = { "UTF-32": /^(fffe0000|0000feff|..000000|000000)/, "UTF-16": /^(fffe|feff|..00|00)/ };

const decoder = new TextDecoder("utf-8", { fatal: true });

/** Text without its byte-order mark. `subject` is what a refusal calls it, such as "The body". */
export function decodeUtf8(bytes: Uint8Array, subject: string): string {
  if (!bytes[0] || !bytes[1] || bytes[0] >= 0xfe) refuseWideEncoding(bytes, subject);
  try {
    return decoder.decode(bytes);
  } catch {
    throw new TierhookError("malformed_body", `${subject} is not valid UTF-8.`);
  }
}

function refuseWideEncoding(bytes: Uint8Array, subject: string): void {
  const start = Array.from(bytes.subarray(0, 4), (byte) => byte.toString(16).padStart(2, "0")).join("");
  for (const [name, signature] of Object.entries(WIDE_ENCODINGS)) {
    if (signature.test(start)) throw new TierhookError("malformed_body", `${subject} is in ${name}. It must be UTF-8.`);
  }
}

/** A text column holds no \u0000 and no half of a surrogate pair. Empty text counts as none. */
export function storable(text: string | null | undefined): string | undefined {
  return text ? text.toWellFormed().replaceAll("\0", "\uFFFD") : undefined;
}

/** Any text as one word for a POSIX shell. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Undefined for text that is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Control characters, and those that reorder text: a terminal would obey them. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Names and labels come from users and producers, so they are shown and never obeyed. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
