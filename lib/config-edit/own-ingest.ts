import { networkInterfaces } from "node:os";
import type { Settings } from "@/lib/base/settings";
import { originOf, parseUrl } from "@/lib/base/url";
import { withinTime } from "@/lib/transport/deadline";
import { resolveHost } from "@/lib/transport/dial";

const LOOKUP_PATIENCE_MS = 2000;

/**
 * Whether the URL is this installation's mail port, or its `POST /api/events`: on this machine at its port, at its public URL, or under
 * `reachedAt`, the `Host` of the request that asks, which is how the name of a proxy in front is known.
 */
export async function isOwnIngest(url: string, settings: Settings, reachedAt?: string | null): Promise<boolean> {
  const destination = parseUrl(url);
  if ("problem" in destination) return false;
  const publicUrl = settings.TIERHOOK_PUBLIC_URL ?? "";
  if (/^smtps?:/i.test(url) && destination.port === settings.TIERHOOK_MAIL_PORT) {
    return destination.host === URL.parse(publicUrl)?.hostname || isThisMachine(destination.host);
  }
  if (!isIngestPath(url)) return false;
  if (destination.origin === originOf(publicUrl)) return true;
  const asked = parseUrl(`${destination.secure ? "https" : "http"}://${reachedAt ?? ""}`);
  if (!("problem" in asked) && asked.port === destination.port) {
    if (asked.host === destination.host) return true;
    // At the usual ports a proxy serves many names, and another may be another installation.
    const isDirect = ![80, 443].includes(asked.port) && (await isThisMachine(asked.host));
    if (isDirect) return isThisMachine(destination.host);
  }
  return destination.port === settings.PORT && isThisMachine(destination.host);
}

export function isIngestPath(url: string): boolean {
  return /^https?:\/\/[^/?#]+\/api\/events\/?([?#]|$)/i.test(url);
}

async function isThisMachine(host: string): Promise<boolean> {
  const found = await withinTime(resolveHost(host), LOOKUP_PATIENCE_MS, "dns_failed").catch(() => []);
  const own = Object.values(networkInterfaces()).flatMap((addresses = []) => addresses.map(({ address }) => address));
  return found.some(({ address }) => /^(::ffff:)?127\./.test(address) || [...own, "0.0.0.0", "::"].includes(address));
}
