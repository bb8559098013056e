import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";

export type ResolveHost = (host: string) => Promise<LookupAddress[]>;

/**
 * Looks a name up once for all who wait. A lookup holds one of libuv's threads and cannot be cancelled, so a slow name
 * must not take more than one. `cli/launch.cjs` sees to it that there are many.
 */
export function sharingLookups(resolve: ResolveHost): ResolveHost {
  const running = new Map<string, Promise<LookupAddress[]>>();
  return (host) => {
    const answer = running.get(host) ?? resolve(host).finally(() => running.delete(host));
    running.set(host, answer);
    return answer;
  };
}

/** The system's resolver, since a LAN's names are often in the hosts file, mDNS or a search domain. */
export const resolveHost = sharingLookups((host) => lookup(host, { all: true }));
