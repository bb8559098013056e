import { createPrivateKey, hash, type KeyObject, X509Certificate } from "node:crypto";
import { type ConnectionOptions, createSecureContext, type SecureContext } from "node:tls";
import type { EffectiveTarget } from "@/lib/config/fields";
import { OutboundError } from "./error-codes";

/** Whom a target trusts, and who it says it is. Targets that differ in either have different keys. */
export interface TlsIdentity {
  key: string;
  options: Pick<ConnectionOptions, "rejectUnauthorized" | "secureContext">;
}

export function tlsIdentityOf({ verify_tls, ca_cert, client_cert }: EffectiveTarget, clientKey?: string): TlsIdentity {
  const secureContext = ca_cert || client_cert ? secureContextOf(ca_cert, client_cert?.cert, clientKey) : undefined;
  const key = hash("sha256", JSON.stringify([verify_tls, ca_cert, client_cert?.cert, clientKey]), "base64");
  // `rejectUnauthorized` is always given, so that NODE_TLS_REJECT_UNAUTHORIZED has no say.
  return { key, options: { rejectUnauthorized: verify_tls, secureContext } };
}

export function secureContextOf(ca?: string, cert?: string, key?: string): SecureContext {
  if (cert && key && !parseCertificates(cert)[0]?.checkPrivateKey(parsePrivateKey(key))) {
    throw new OutboundError("client_key_mismatch");
  }
  try {
    const secureContext = createSecureContext({ cert, key });
    // The `ca` option would replace the public roots, and a CA under `defaults` would break every public target.
    for (const root of ca ? parseCertificates(ca) : []) secureContext.context.addCACert(root.toString());
    return secureContext;
  } catch {
    throw new OutboundError("certificate_invalid");
  }
}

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
