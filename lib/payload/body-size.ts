export const MAX_BODY_BYTES = 1024 * 1024;

export function isOversized(body: string): boolean {
  return Buffer.byteLength(body) > MAX_BODY_BYTES;
}
