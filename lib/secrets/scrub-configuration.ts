import type { Configuration } from "@/lib/config/configuration";
import { CREDENTIAL_FIELDS, secretNameOf } from "@/lib/config/credentials";
import type { Target } from "@/lib/config/fields";
import { scrubFromLogs } from "@/lib/log";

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
    ...Object.values(target.headers ?? {}),
    ...urls.flatMap((url) => (url ? beyondOrigin(url) : [])),
  ];
}

function beyondOrigin(text: string): string[] {
  const url = URL.parse(text);
  return url ? [url.password, url.pathname + url.search, url.search.slice(1)] : [];
}
