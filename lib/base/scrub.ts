// The secrets that this process knows, to be kept out of its log.
import type { Settings } from "./settings";

/** A shorter text turns up in ordinary words, and hiding it there would show what it is. */
const SHORTEST_SECRET = 6;

const secrets = new Set<string>();

/** From now on, no logger of this process writes any of these. */
export function scrubFromLogs(found: Iterable<string>): void {
  for (const secret of found) if (secret.length >= SHORTEST_SECRET) secrets.add(secret);
}

export function scrubSettings(settings: Settings): void {
  const named = Object.entries(settings).filter(([name]) => /_(KEY|PASSWORD|TOKEN|SECRET)$/.test(name));
  const urls = [settings.DATABASE_URL, settings.TIERHOOK_PROXY, settings.TIERHOOK_HEARTBEAT_URL].flatMap(
    (url) => url && [url, URL.parse(url)?.password],
  );
  const values = [...urls, ...named.map(([, value]) => value)];
  scrubFromLogs(values.filter((value) => typeof value === "string"));
}

/** Value by value, so that the line stays JSON whatever a secret holds. */
export function scrubLine(line: string): string {
  if (secrets.size === 0) return line;
  return `${JSON.stringify(JSON.parse(line, (_key, value) => (typeof value === "string" ? scrub(value) : value)))}\n`;
}

export function scrub(text: string): string {
  // The longest first: one secret may hold another.
  const present = [...secrets].filter((secret) => text.includes(secret)).sort((a, b) => b.length - a.length);
  return present.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
}
