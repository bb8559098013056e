import { networkInterfaces } from "node:os";
import type { Settings } from "@/lib/base/settings";
import { parseUrl } from "@/lib/base/url";
import { withinTime } from "@/lib/transport/deadline";
import { resolveHost } from "@/lib/transport/resolve-host";

const LOOKUP_PATIENCE_MS = 2000;

/**
 * Whether the URL is this installation's `POST /api/events`: on this machine at its port, or under `reachedAt`,
 * the `Host` of the request that asks, which is how the name of a proxy in front is known.
 */
export async function isOwnIngest(url: string, { PORT }: Settings, reachedAt?: string | null): Promise<boolean> {
  const destination = parseUrl(url);
  if ("problem" in destination || !/^\/api\/events\/?(\?|$)/.test(destination.path)) return false;
  const asked = parseUrl(`${destination.secure ? "https" : "http"}://${reachedAt ?? ""}`);
  if (!("problem" in asked) && asked.port === destination.port) {
    if (asked.host === destination.host) return true;
    // At the usual ports a proxy serves many names, and another may be another installation.
    const isDirect = ![80, 443].includes(asked.port) && (await isThisMachine(asked.host));
    if (isDirect) return isThisMachine(destination.host);
  }
  return destination.port === PORT && isThisMachine(destination.host);
}

async function isThisMachine(host: string): Promise<boolean> {
  const found = await withinTime(resolveHost(host), LOOKUP_PATIENCE_MS, "dns_failed").catch(() => []);
  const own = Object.values(networkInterfaces()).flatMap((addresses = []) => addresses.map(({ address }) => address));
  return found.some(({ address }) => /^(::ffff:)?127\./.test(address) || [...own, "0.0.0.0", "::"].includes(address));
}
