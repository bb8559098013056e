import { isAbsolute } from "node:path";
import type { FieldError } from "@/lib/base/errors";
import type { Settings } from "@/lib/base/settings";
import { parseUrl } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { headerProblems } from "./check-headers";
import { classifyError } from "./classify-error";
import { withinTime } from "./deadline";
import { allowedAddresses } from "./dial";
import { egressPolicy, privateAccess } from "./egress";
import { explainCode, failureOf, OutboundError } from "./error-codes";
import { secretInHeader } from "./headers";
import { jwtKey } from "./jwt";
import { leadsInto } from "./key-file";
import { parseCertificates, parsePrivateKey } from "./keys";
import { type ResolveHost, resolveHost } from "./resolve-host";
import { isOwnVariable, VARIABLE_NAME, variablesOf } from "./secrets";
import { standardKey } from "./signature";
import { secureContextOf } from "./tls";

/** A name that takes longer counts as one that does not resolve yet. */
const LOOKUP_PATIENCE_MS = 2000;

/**
 * What would keep every request to this target from being sent. Paths are relative to the target, and no message
 * quotes a secret. What a variable or a key file holds is not judged: only the worker may be able to read it.
 */
export function targetProblems(target: EffectiveTarget, settings: Settings): FieldError[] {
  return [
    ...urlsOf(target).flatMap(({ path, parsed }) => ("problem" in parsed ? [{ path, message: parsed.problem }] : [])),
    ...headerProblems(target),
    ...authProblems(target, settings),
    ...signatureProblems(target),
    ...variableProblems(target),
    ...certificateProblems(target),
  ];
}

/** The URLs of this target that the egress rules refuse today. */
export async function egressProblems(
  target: EffectiveTarget,
  settings: Settings,
  allowPrivateAddresses: boolean,
  resolve: ResolveHost = resolveHost,
): Promise<FieldError[]> {
  const network = { policy: egressPolicy(settings), resolve };
  const access = privateAccess(allowPrivateAddresses, target.allow_private_network);
  const checks = urlsOf(target).map(async ({ path, parsed }) => {
    if ("problem" in parsed) return [];
    try {
      await withinTime(allowedAddresses(network, parsed, access), LOOKUP_PATIENCE_MS, "dns_failed");
      return [];
    } catch (error) {
      const code = classifyError(error);
      if (failureOf(code) !== "egress_denied") return [];
      return [{ path, message: `${parsed.origin} is not allowed. ${explainCode(code)}` }];
    }
  });
  return (await Promise.all(checks)).flat();
}

function urlsOf({ url, auth }: EffectiveTarget): { path: string; parsed: ReturnType<typeof parseUrl> }[] {
  const urls = [{ path: "url", parsed: parseUrl(url) }];
  if (auth.mode === "oauth2") urls.push({ path: "auth.token_url", parsed: parseUrl(auth.token_url) });
  return urls;
}

/** Puts a field's value to the use that sending would, so that the two cannot disagree. */
function tryValue(path: string, value: string | undefined, use: (value: string) => unknown): FieldError[] {
  try {
    if (value) use(value);
    return [];
  } catch (error) {
    if (!(error instanceof OutboundError)) throw error;
    return [{ path, message: error.message }];
  }
}

function authProblems({ auth }: EffectiveTarget, settings: Settings): FieldError[] {
  switch (auth.mode) {
    case "basic":
      return auth.username.includes(":")
        ? [{ path: "auth.username", message: "Basic auth cannot carry a username with a colon in it." }]
        : [];
    case "bearer":
      return tryValue("auth.token", auth.token, secretInHeader);
    case "custom":
      return tryValue("auth.value", auth.value, secretInHeader);
    case "jwt":
      return [
        ...tryValue("auth.key", auth.key, (key) => jwtKey(auth.algorithm, Buffer.from(key))),
        ...(auth.key_file ? keyFileProblems(auth.key_file, settings) : []),
      ];
    default:
      return [];
  }
}

function keyFileProblems(file: string, settings: Settings): FieldError[] {
  const path = "auth.key_file";
  if (!isAbsolute(file) || file.length > 4096 || file.includes("\0")) {
    return [{ path, message: "Give the key file's full path, starting with /." }];
  }
  return leadsInto(file, settings.TIERHOOK_DATA_DIR) ? [{ path, message: explainCode("key_file_forbidden") }] : [];
}

function signatureProblems({ signature }: EffectiveTarget): FieldError[] {
  if (signature?.scheme !== "standard") return [];
  const ofHmac = (["algorithm", "header", "timestamp_header"] as const).filter((field) => signature[field]);
  return [
    ...tryValue("signature.secret", signature.secret, standardKey),
    ...ofHmac.map((field) => ({
      path: `signature.${field}`,
      message: "Only the hmac scheme takes this field. Remove it, or change the scheme.",
    })),
  ];
}

function variableProblems(target: EffectiveTarget): FieldError[] {
  return variablesOf(target).flatMap(({ path, name }) => {
    if (!VARIABLE_NAME.test(name)) {
      return [{ path, message: "Give the variable's name alone, in letters, digits and underscores: NAS_TOKEN." }];
    }
    return isOwnVariable(name) ? [{ path, message: `${name} is not allowed. ${explainCode("env_forbidden")}` }] : [];
  });
}

function certificateProblems({ ca_cert, client_cert }: EffectiveTarget): FieldError[] {
  const unreadable = [
    ...publicPemProblems("ca_cert", ca_cert),
    ...publicPemProblems("client_cert.cert", client_cert?.cert),
    ...tryValue("client_cert.key", client_cert?.key, parsePrivateKey),
  ];
  if (unreadable.length > 0) return unreadable;
  return tryValue("client_cert.key", client_cert?.key, (key) => secureContextOf(undefined, client_cert?.cert, key));
}

function publicPemProblems(path: string, pem: string | undefined): FieldError[] {
  if (!pem?.includes("PRIVATE KEY-----")) return tryValue(path, pem, parseCertificates);
  return [{ path, message: "This holds a private key, and certificates are not kept secret. Give certificates only." }];
}
