import { isAbsolute, join, sep } from "node:path";
import type { FieldError } from "@/lib/base/errors";
import type { Settings } from "@/lib/base/settings";
import { parseUrl } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { explainCode, valueProblems } from "../error-codes";
import { jwtKey } from "./auth";
import {
  authHeaderName,
  isHeaderName,
  isHeaderValue,
  isReplaceable,
  secretInHeader,
  urlAuthorization,
} from "./headers";
import { signatureHeaderNames, standardKey } from "./signature";

const ALWAYS_TAKEN = [
  "host",
  "content-length",
  "content-type",
  "user-agent",
  "webhook-id",
  "webhook-timestamp",
  "webhook-signature",
  "connection",
  "keep-alive",
  "transfer-encoding",
  "te",
  "trailer",
  "upgrade",
  "expect",
];

export function problems(target: EffectiveTarget, settings: Settings): FieldError[] {
  return [...headerProblems(target), ...authProblems(target, settings), ...signatureProblems(target)];
}

/** Headers that cannot be sent, or that would be sent twice. */
function headerProblems(target: EffectiveTarget): FieldError[] {
  const { auth, signature, headers } = target;
  const problems: FieldError[] = [];
  const setters = new Map(ALWAYS_TAKEN.map((name) => [name, "Tierhook sets it itself"]));

  function claim(path: string, name: string, setter: string): void {
    const earlier = setters.get(name.toLowerCase());
    if (!isHeaderName(name)) {
      problems.push({
        path,
        message: `${JSON.stringify(name)} is not a header name. Use letters, digits and hyphens.`,
      });
    } else if (earlier) {
      problems.push({ path, message: `The header ${name} cannot be set here: ${earlier}.` });
    } else {
      setters.set(name.toLowerCase(), setter);
    }
  }

  const destination = parseUrl(target.url);
  if (!("problem" in destination) && urlAuthorization(target, destination)) {
    claim("url", "Authorization", "it carries the user and password in the URL");
  }
  const authHeader = authHeaderName(target);
  if (authHeader) claim("auth.header", authHeader, `the ${auth.mode} auth mode sets it`);
  if (signature && signature.scheme !== "standard") {
    for (const [field, name] of Object.entries(signatureHeaderNames(signature))) {
      claim(signature.scheme === "github" ? "signature.scheme" : `signature.${field}`, name, "the signature sets it");
    }
  }
  for (const [name, value] of Object.entries(headers)) {
    const path = `headers.${name}`;
    if (!isReplaceable(name)) claim(path, name, "it is listed twice");
    if (!isHeaderValue(value)) problems.push({ path, message: unsendable(name) });
  }
  if (target.content_type && !isHeaderValue(target.content_type)) {
    problems.push({ path: "content_type", message: unsendable("Content-Type") });
  }
  return problems;
}

function unsendable(name: string): string {
  return `The header ${name} cannot carry a line break or a character outside Latin-1, such as an emoji. Remove or encode it.`;
}

function authProblems({ auth }: EffectiveTarget, settings: Settings): FieldError[] {
  switch (auth.mode) {
    case "basic":
      return auth.username.includes(":")
        ? [{ path: "auth.username", message: "Basic auth cannot carry a username with a colon in it." }]
        : [];
    case "bearer":
      return valueProblems("auth.token", auth.token, secretInHeader);
    case "custom":
      return valueProblems("auth.value", auth.value, secretInHeader);
    case "jwt":
      return [
        ...valueProblems("auth.key", auth.key, (key) => jwtKey(auth.algorithm, Buffer.from(key))),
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
  // By its name alone. `linkedKeyProblems` follows links, which takes a disk that answers.
  const isInside = join(file, sep).startsWith(join(settings.TIERHOOK_DATA_DIR, sep));
  return isInside ? [{ path, message: explainCode("key_file_forbidden") }] : [];
}

function signatureProblems({ signature }: EffectiveTarget): FieldError[] {
  if (!signature?.scheme || signature.scheme === "hmac") return [];
  const ofHmac = (["algorithm", "header", "timestamp_header"] as const).filter((field) => signature[field]);
  return [
    ...(signature.scheme === "standard" ? valueProblems("signature.secret", signature.secret, standardKey) : []),
    ...ofHmac.map((field) => ({
      path: `signature.${field}`,
      message: "Only the hmac scheme takes this field. Remove it, or change the scheme.",
    })),
  ];
}
