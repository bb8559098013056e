import { hash } from "node:crypto";

const BLOCK_BYTES = { sha256: 64, sha512: 128 };

/** Signs `prefix` followed by `body`. */
export type Hmac = (prefix: string, body: Buffer, encoding: "hex" | "base64") => string;

/**
 * RFC 2104, as two calls of `hash`. `createHmac` gives the same, but sets up OpenSSL and a stream for each signature,
 * which is dearer than the hashing.
 */
export function prepareHmac(algorithm: keyof typeof BLOCK_BYTES, secret: Buffer): Hmac {
  const block = BLOCK_BYTES[algorithm];
  const key = Buffer.concat([secret.length > block ? hash(algorithm, secret, "buffer") : secret], block);
  const [inner, outer] = [0x36, 0x5c].map((pad) => key.map((byte) => byte ^ pad)) as [Buffer, Buffer];
  const last = Buffer.concat([outer], block + block / 2);
  return (prefix, body, encoding) => {
    last.write(hash(algorithm, Buffer.concat([inner, Buffer.from(prefix), body]), "binary"), block, "binary");
    return hash(algorithm, last, encoding);
  };
}
