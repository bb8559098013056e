import { hash } from "node:crypto";
import { rememberLast } from "@/lib/base/memoize";
import type { Signature } from "@/lib/config/fields";
import { OutboundError } from "../error-codes";
import { readSecret } from "../secrets";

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

/** Gives the signature's headers for these exact bytes, each name followed by its value. */
export type Sign = (id: string, now: number, body: Buffer) => string[];

const STANDARD_SECRET = /^whsec_(?=.)((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?)$/;

export function signatureHeaderNames(signature: Signature): { header: string; timestamp_header?: string } {
  if (signature.scheme === "github") return { header: "X-Hub-Signature-256" };
  if (signature.scheme === "standard") return { header: "Webhook-Signature", timestamp_header: "Webhook-Timestamp" };
  const { header = "X-CDS-Signature", timestamp_header = "X-CDS-Timestamp" } = signature;
  return { header, timestamp_header };
}

export function standardKey(secret: string): Buffer {
  const base64 = STANDARD_SECRET.exec(secret)?.[1];
  if (!base64) throw new OutboundError("signing_secret_invalid");
  return Buffer.from(base64, "base64");
}

export function prepareSignature(signature: Signature): Sign {
  const { scheme, secret, secret_env, previous, algorithm = "sha256" } = signature;
  const { header, timestamp_header } = signatureHeaderNames(signature);
  const withSecret = (text: string): Hmac =>
    scheme === "standard" ? prepareHmac("sha256", standardKey(text)) : prepareHmac(algorithm, Buffer.from(text));
  const [current, former] = [rememberLast(withSecret), rememberLast(withSecret)];

  function signatureOf(id: string, timestamp: string, now: number, body: Buffer): string {
    const hmac = current(readSecret(secret, secret_env));
    // GitHub signs the body alone.
    if (scheme !== "standard") return `${algorithm}=${hmac(scheme === "github" ? "" : `${timestamp}.`, body, "hex")}`;
    const signed = (by: Hmac): string => `v1,${by(`${id}.${timestamp}.`, body, "base64")}`;
    const isRotating = previous && now < previous.until;
    return isRotating ? `${signed(hmac)} ${signed(former(readSecret(previous.secret)))}` : signed(hmac);
  }

  return (id, now, body) => {
    const timestamp = String(Math.floor(now / 1000));
    const value = signatureOf(id, timestamp, now, body);
    return timestamp_header ? [timestamp_header, timestamp, header, value] : [header, value];
  };
}
