import { createSecretKey, type KeyObject } from "node:crypto";
import { CompactSign } from "jose";
import { rememberLast } from "@/lib/base/memoize";
import type { Auth } from "@/lib/config/fields";
import { OutboundError } from "../error-codes";
import { readKeyFile, readSecret } from "../secrets";
import { parsePrivateKey } from "../tls";
import { basicAuthorization, secretInHeader } from "./headers";

/** Gives the value of the header that proves who sends. */
type Authenticate = (id: string, now: number) => string | Promise<string>;

/** Undefined for `none`, and for `oauth2`, which needs a request of its own. */
export function prepareAuth(auth: Auth, dataDir: string): Authenticate | undefined {
  switch (auth.mode) {
    case "basic":
      return () => basicAuthorization(`${auth.username}:${readSecret(auth.password, auth.password_env)}`);
    case "bearer":
      return () => `Bearer ${secretInHeader(readSecret(auth.token, auth.token_env))}`;
    case "custom":
      return () => secretInHeader(readSecret(auth.value, auth.value_env));
    case "jwt":
      return prepareJwt(auth, dataDir);
  }
}

type JwtAuth = Extract<Auth, { mode: "jwt" }>;

const DEFAULT_TTL_SECONDS = 300;

export function jwtKey(algorithm: JwtAuth["algorithm"], bytes: Buffer): KeyObject {
  if (algorithm === "HS256") return createSecretKey(bytes);
  const key = parsePrivateKey(bytes);
  const { modulusLength = 0, namedCurve } = key.asymmetricKeyDetails ?? {};
  const suits =
    algorithm === "RS256" ? key.asymmetricKeyType === "rsa" && modulusLength >= 2048 : namedCurve === "prime256v1";
  if (!suits) throw new OutboundError("key_wrong_type");
  return key;
}

/** Makes a token for one attempt. A key file is read each time, so replacing it needs no restart. */
function prepareJwt(auth: JwtAuth, dataDir: string): Authenticate {
  const { algorithm, key_file, ttl_seconds = DEFAULT_TTL_SECONDS } = auth;
  const keyOf = rememberLast((text: string) => jwtKey(algorithm, Buffer.from(text, key_file ? "latin1" : "utf8")));
  const claims = {
    ...auth.extra_claims,
    ...(auth.issuer && { iss: auth.issuer }),
    ...(auth.audience && { aud: auth.audience }),
    ...(auth.subject && { sub: auth.subject }),
  };
  return async (id, now) => {
    const key = keyOf(key_file ? await readKeyFile(key_file, dataDir) : readSecret(auth.key, auth.key_env));
    const iat = Math.floor(now / 1000);
    const payload = JSON.stringify({ ...claims, iat, exp: iat + ttl_seconds, jti: id });
    const token = new CompactSign(Buffer.from(payload)).setProtectedHeader({ alg: algorithm, typ: "JWT" });
    return `Bearer ${await token.sign(key)}`;
  };
}
