import type { FieldError } from "@/lib/base/errors";
import { parseUrl } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { authHeaderName, isHeaderName, isHeaderValue, isReplaceable, urlAuthorization } from "./headers";
import { signatureHeaderNames } from "./signature";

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

/** Headers that cannot be sent, or that would be sent twice. */
export function headerProblems(target: EffectiveTarget): FieldError[] {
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
      claim(`signature.${field}`, name, "the signature sets it");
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
