export const MAX_BODY_BYTES = 1024 * 1024;

export function isOversized(body: string): boolean {
  // A UTF-16 unit takes three bytes at most, so a short body needs no counting.
  return body.length * 3 > MAX_BODY_BYTES && Buffer.byteLength(body) > MAX_BODY_BYTES;
}
