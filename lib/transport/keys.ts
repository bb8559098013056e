import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { OutboundError } from "./error-codes";

/** PKCS#1, SEC1 or PKCS#8. */
export function parsePrivateKey(pem: string | Buffer): KeyObject {
  try {
    return createPrivateKey(pem);
  } catch {
    throw new OutboundError("key_invalid");
  }
}

/** Every certificate in a PEM, of which there is at least one. */
export function parseCertificates(pem: string): X509Certificate[] {
  try {
    return pem
      .slice(Math.max(pem.indexOf("-----BEGIN CERTIFICATE"), 0))
      .split(/(?=-----BEGIN CERTIFICATE)/)
      .map((block) => new X509Certificate(block));
  } catch {
    throw new OutboundError("certificate_invalid");
  }
}
