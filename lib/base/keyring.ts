import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { cannotStart } from "./errors";

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** The purposes whose keys outlast a rotation, because others have kept what was made with them. */
const LASTING = ["path hashes"];
const LASTING_LABEL = "lasting keys";

/** The installation's key, and everything that is made from it. */
export interface Keyring {
  /** Names the key without giving it away. */
  id: string;
  /** 32 bytes for one purpose, unrelated to those for any other. They change with the key, unless `LASTING`. */
  derive(purpose: string): Buffer;
  /**
   * AES-256-GCM. The result opens only under the same `label`, so it cannot be moved to another row. It shows the
   * label, which must be no secret. A rotation finds it in any text or JSON column.
   */
  seal(text: string, label: string): string;
  open(sealed: string, label: string): string;
}

/** `sealedLasting` is what `sealLasting` gave when the key was rotated to this one. */
export function createKeyring(key: Buffer, sealedLasting?: string | null): Keyring {
  const derive = (purpose: string): Buffer => Buffer.from(hkdfSync("sha256", key, "tierhook", purpose, 32));
  const id = derive("key id").toString("hex", 0, 4);
  const sealingKey = derive("sealing");

  function seal(text: string, label: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv("aes-256-gcm", sealingKey, iv).setAAD(Buffer.from(label));
    const parts = [iv, cipher.update(text, "utf8"), cipher.final(), cipher.getAuthTag()];
    return `${id}.${Buffer.concat(parts).toString("base64url")}.${Buffer.from(label).toString("hex")}`;
  }

  function open(sealed: string, label: string): string {
    const [keyId, encoded = ""] = sealed.split(".");
    if (keyId !== id) throw cannotStart(`A stored secret needs the key with id ${keyId}; this one is ${id}.`);
    const bytes = Buffer.from(encoded, "base64url");
    const decipher = createDecipheriv("aes-256-gcm", sealingKey, bytes.subarray(0, IV_BYTES));
    decipher.setAAD(Buffer.from(label)).setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  }

  const lasting = new Map<string, string>(sealedLasting ? JSON.parse(open(sealedLasting, LASTING_LABEL)) : []);
  return {
    id,
    seal,
    open,
    derive(purpose) {
      const kept = lasting.get(purpose);
      return kept ? Buffer.from(kept, "base64") : derive(purpose);
    },
  };
}

export function sealLasting(from: Keyring, to: Keyring): string {
  const keys = LASTING.map((purpose) => [purpose, from.derive(purpose).toString("base64")]);
  return to.seal(JSON.stringify(keys), LASTING_LABEL);
}

/** `text` with whatever `from` sealed in it sealed by `to`. What only looks sealed stays as it is. */
export function reseal(text: string, from: Keyring, to: Keyring): string {
  return text.replace(new RegExp(`${from.id}\\.[\\w-]+\\.([0-9a-f]*)`, "g"), (sealed, hex) => {
    const label = Buffer.from(hex, "hex").toString();
    try {
      return to.seal(from.open(sealed, label), label);
    } catch {
      return sealed;
    }
  });
}
