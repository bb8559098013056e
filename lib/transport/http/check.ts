import { isAbsolute, join, sep } from "node:path";
import type { FieldError } from "@/lib/base/errors";
import type { Settings } from "@/lib/base/settings";
import type { EffectiveTarget } from "@/lib/config/fields";
import { validParts } from "../dial";
import { explainCode, valueProblems } from "../error-codes";
import { jwtKey } from "./auth";
import { authHeaderName, isHeaderValue, secretInHeader, urlAuthorization } from "./headers";
import { signatureHeaderNames, standardKey } from "./signature";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const OF_THE_DELIVERY = ["content-type", "user-agent", "webhook-id", "webhook-timestamp", "webhook-signature"];
const OF_THE_FRAMING = ["host", "content-length", "transfer-encoding", "te", "trailer", "expect"];
const OF_THE_CONNECTION = ["connection", "keep-alive", "upgrade"];
/** Tierhook sends these unless the target's `headers` has its own. */
const REPLACEABLE = /^(user-agent|content-type)$/i;

export function problems(target: EffectiveTarget, settings: Settings): FieldError[] {
  return [...headerProblems(target), ...authProblems(target, settings), ...signatureProblems(target)];
}

/** Headers that cannot be sent, or that would be sent twice. */
function* headerProblems(target: EffectiveTarget): Iterable<FieldError> {
  const { auth, signature, headers, content_type = "" } = target;
  const taken = [...OF_THE_DELIVERY, ...OF_THE_FRAMING, ...OF_THE_CONNECTION];
  const setters = new Map(taken.map((name) => [name, "Tierhook sets it itself"]));

  function* claim(path: string, name: string, setter: string): Iterable<FieldError> {
    const earlier = setters.get(name.toLowerCase());
    if (!HEADER_NAME.test(name)) {
      yield { path, message: `${JSON.stringify(name)} is not a header name. Use letters, digits and hyphens.` };
    } else if (earlier) {
      yield { path, message: `The header ${name} cannot be set here: ${earlier}.` };
    } else {
      setters.set(name.toLowerCase(), setter);
    }
  }

  const destination = validParts(target.url);
  if (destination && urlAuthorization(target, destination)) {
    yield* claim("url", "Authorization", "it carries the user and password in the URL");
  }
  const authHeader = authHeaderName(target);
  if (authHeader) yield* claim("auth.header", authHeader, `the ${auth.mode} auth mode sets it`);
  if (signature && signature.scheme !== "standard") {
    for (const [field, name] of Object.entries(signatureHeaderNames(signature))) {
      yield* claim(`signature.${signature.scheme === "github" ? "scheme" : field}`, name, "the signature sets it");
    }
  }
  for (const [name, value] of Object.entries(headers)) {
    if (!REPLACEABLE.test(name)) yield* claim(`headers.${name}`, name, "it is listed twice");
    if (!isHeaderValue(value)) yield { path: `headers.${name}`, message: unsendable(name) };
  }
  if (!isHeaderValue(content_type)) yield { path: "content_type", message: unsendable("Content-Type") };
}

function unsendable(name: string): string {
  return `The header ${name} cannot carry a line break or a character outside Latin-1, such as an emoji. Remove or encode it.`;
}

function* authProblems({ auth }: EffectiveTarget, settings: Settings): Iterable<FieldError> {
  if (auth.mode === "basic" && auth.username.includes(":")) {
    yield { path: "auth.username", message: "Basic auth cannot carry a username with a colon in it." };
  }
  if (auth.mode === "bearer") yield* valueProblems("auth.token", auth.token, secretInHeader);
  if (auth.mode === "custom") yield* valueProblems("auth.value", auth.value, secretInHeader);
  if (auth.mode !== "jwt") return;
  yield* valueProblems("auth.key", auth.key, (key) => jwtKey(auth.algorithm, Buffer.from(key)));
  if (auth.key_file) yield* keyFileProblems(auth.key_file, settings);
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

function* signatureProblems({ signature }: EffectiveTarget): Iterable<FieldError> {
  if (!signature?.scheme || signature.scheme === "hmac") return;
  if (signature.scheme === "standard") yield* valueProblems("signature.secret", signature.secret, standardKey);
  const message = "Only the hmac scheme takes this field. Remove it, or change the scheme.";
  for (const field of ["algorithm", "header", "timestamp_header"] as const) {
    if (signature[field]) yield { path: `signature.${field}`, message };
  }
}
