import { createHmac, verify } from "node:crypto";
import { expect } from "vitest";

/** The claims of a request's token, once node:crypto has checked its signature. `key` is the secret or public key. */
export function verifiedClaims(request, algorithm, key) {
  const [header, payload, signature] = request.headers.authorization.replace(/^Bearer /, "").split(".");
  const decode = (part) => JSON.parse(Buffer.from(part, "base64url").toString());
  const signed = Buffer.from(`${header}.${payload}`);
  expect(decode(header)).toEqual({ alg: algorithm, typ: "JWT" });
  if (algorithm === "HS256") expect(signature).toBe(createHmac("sha256", key).update(signed).digest("base64url"));
  else
    expect(verify("sha256", signed, { key, dsaEncoding: "ieee-p1363" }, Buffer.from(signature, "base64url"))).toBe(
      true,
    );
  return decode(payload);
}
