export const MAX_BODY_BYTES = 1024 * 1024;

export function isOversized(body: string): boolean {
  return body.length > MAX_BODY_BYTES / 3 && Buffer.byteLength(body) > MAX_BODY_BYTES;
}
