import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { TierhookError } from "./errors";

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** The installation's key, and everything that is made from it. */
export interface Keyring {
  /** Names the key without giving it away. */
  id: string;
  /** 32 bytes for one purpose, unrelated to those for any other. */
  derive(purpose: string): Buffer;
  /** AES-256-GCM. The result opens only under the same `label`, so it cannot be moved to another row. */
  seal(text: string, label: string): string;
  open(sealed: string, label: string): string;
}

export function createKeyring(key: Buffer): Keyring {
  const derive = (purpose: string): Buffer => Buffer.from(hkdfSync("sha256", key, "tierhook", purpose, 32));
  const id = derive("key id").toString("hex", 0, 4);
  const sealingKey = derive("sealing");
  return {
    id,
    derive,
    seal(text, label) {
      const iv = randomBytes(IV_BYTES);
      const cipher = createCipheriv("aes-256-gcm", sealingKey, iv).setAAD(Buffer.from(label));
      const parts = [iv, cipher.update(text, "utf8"), cipher.final(), cipher.getAuthTag()];
      return `${id}.${Buffer.concat(parts).toString("base64url")}`;
    },
    open(sealed, label) {
      const [keyId, encoded = ""] = sealed.split(".");
      if (keyId !== id) {
        throw new TierhookError("cannot_start", `A stored secret needs the key with id ${keyId}; this one is ${id}.`);
      }
      const bytes = Buffer.from(encoded, "base64url");
      const decipher = createDecipheriv("aes-256-gcm", sealingKey, bytes.subarray(0, IV_BYTES));
      decipher.setAAD(Buffer.from(label)).setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
    },
  };
}
