import { scrubFromLogs } from "@/lib/base/log";
import type { Configuration } from "@/lib/config/configuration";
import { CREDENTIAL_FIELDS, secretNameOf } from "@/lib/config/credentials";
import type { Target } from "@/lib/config/fields";

/** Other headers hold ordinary words, such as `urgent`, and hiding those would garble the lines that have them. */
const SECRET_HEADER = /auth|token|key|secret|pass|sign|cookie|session|credential|jwt/i;

/** Nothing logs these on purpose. This is for the error that nobody foresaw. */
export function scrubConfiguration({ blocks }: Configuration): void {
  for (const { targets = [] } of blocks.values()) {
    scrubFromLogs(targets.flatMap(secretsOf).filter((secret) => typeof secret === "string"));
  }
}

function secretsOf(target: Target): unknown[] {
  const credentials = CREDENTIAL_FIELDS.flatMap((field) => {
    const credential: Record<string, unknown> = target[field] ?? {};
    const name = secretNameOf(field, credential);
    return name ? [credential[name], process.env[String(credential[`${name}_env`])]] : [];
  });
  const urls = [target.url, target.auth?.mode === "oauth2" ? target.auth.token_url : undefined];
  return [
    ...credentials,
    target.signature?.previous?.secret,
    ...Object.entries(target.headers ?? {}).flatMap(([name, value]) =>
      SECRET_HEADER.test(name) || looksLikeKey(String(value)) ? [value] : [],
    ),
    ...urls.flatMap((url) => (url ? beyondOrigin(url) : [])),
  ];
}

function beyondOrigin(text: string): string[] {
  const url = URL.parse(text);
  if (!url) return [];
  const path = url.pathname + url.search;
  // A plain path, such as /worker, also turns up in a stack trace. With its host it cannot.
  const whole = looksLikeKey(path) ? path : url.host + path;
  return [url.password, path === "/" ? "" : whole, url.search.slice(1)];
}

function looksLikeKey(text: string): boolean {
  return (text.match(/[\w+=-]{16,}/g) ?? []).some((word) => /\d|[a-z][A-Z]/.test(word));
}
