// Text on its way from bytes, into a column and into a shell. The pages import this module.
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
