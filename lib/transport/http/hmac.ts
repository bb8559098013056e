import { hash } from "node:crypto";

const BLOCK_BYTES = { sha256: 64, sha512: 128 };

/** Signs `prefix` followed by `body`. */
export type Hmac = (prefix: string, body: Buffer, encoding: "hex" | "base64") => string;

/**
 * RFC 2104, as two calls of `hash`. `createHmac` gives the same, but sets up OpenSSL and a stream for each signature,
 * which is dearer than the hashing: about a tenth of the processor time of a whole request.
 */
export function prepareHmac(algorithm: keyof typeof BLOCK_BYTES, secret: Buffer): Hmac {
  const block = BLOCK_BYTES[algorithm];
  const key = secret.length > block ? hash(algorithm, secret, "buffer") : secret;
  const inner = padded(key, 0x36, block);
  // The inner hash is written after the key.
  const outer = padded(key, 0x5c, block + block / 2);
  return (prefix, body, encoding) => {
    outer.write(hash(algorithm, Buffer.concat([inner, Buffer.from(prefix), body]), "binary"), block, "binary");
    return hash(algorithm, outer, encoding);
  };
}

/** Not from the pool of small buffers, all of which it would keep in memory. */
function padded(key: Buffer, pad: number, size: number): Buffer {
  const bytes = Buffer.alloc(size, pad);
  for (const [at, byte] of key.entries()) bytes[at] = byte ^ pad;
  return bytes;
}
