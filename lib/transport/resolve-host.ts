import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { lookUpElsewhere } from "./spare-resolver";

export type ResolveHost = (host: string) => Promise<LookupAddress[]>;

/** libuv runs this many lookups at once, in half of its four threads, and none can be cancelled. */
const LOOKUP_THREADS = 2;
const SLOW_MS = 250;

/**
 * Keeps slow names from holding up the others. A name is looked up once for all who wait, and when slow lookups hold
 * every thread, the rest go to `spare`.
 */
export function fairResolver(usual: ResolveHost, spare: ResolveHost): ResolveHost {
  const running = new Map<string, Promise<LookupAddress[]>>();
  const slow = new Set<NodeJS.Timeout>();

  function start(host: string): Promise<LookupAddress[]> {
    if (slow.size >= LOOKUP_THREADS) return spare(host);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        // Behind that many slow ones, this lookup has not even begun.
        if (slow.size >= LOOKUP_THREADS) spare(host).then(resolve, reject);
        slow.add(timer);
      }, SLOW_MS);
      usual(host)
        .then(resolve, reject)
        .finally(() => {
          clearTimeout(timer);
          slow.delete(timer);
        });
    });
  }

  return (host) => {
    const answer = running.get(host) ?? start(host).finally(() => running.delete(host));
    running.set(host, answer);
    return answer;
  };
}

/** The system's resolver, since a LAN's names are often in the hosts file, mDNS or a search domain. */
export const resolveHost = fairResolver((host) => lookup(host, { all: true }), lookUpElsewhere);
