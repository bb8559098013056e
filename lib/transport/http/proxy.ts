import { isIP } from "node:net";
import type { Settings } from "@/lib/base/settings";
import { type Destination, parseUrl } from "@/lib/base/url";
import { withinTime } from "../deadline";
import type { Network, Route } from "../dial";
import { covers, destinationRefusal, isPublic } from "../egress";
import { OutboundError } from "../error-codes";

/** A network that needs a proxy often has no name server for the outside, or one that never answers. */
const LOOKUP_PATIENCE_MS = 2000;
const REMEMBER_MS = 30_000;

/** Names that mean something on a LAN only. While such a machine is off, its requests must not go to the proxy. */
const LAN_NAME = /^[^.]+\.?$|\.(local|localhost|localdomain|lan|home|internal|home\.arpa)\.?$/;

export interface HttpRoute extends Route {
  proxy?: Destination;
}

/** Says how a route's requests go. Rejects with an `OutboundError`. */
export type ChooseWay = (route: Route) => Promise<HttpRoute>;

/** Undefined without `TIERHOOK_PROXY`. A direct route is judged by the egress rules when it is dialled, as ever. */
export function waysOut(network: Network, { TIERHOOK_PROXY, TIERHOOK_NO_PROXY }: Settings): ChooseWay | undefined {
  if (!TIERHOOK_PROXY) return undefined;
  const proxy = parseUrl(new URL(TIERHOOK_PROXY).href) as Destination;
  const isExempt = (host: string): boolean => TIERHOOK_NO_PROXY.some((entry) => covers(entry, host));
  const chosen = new Map<string, Promise<boolean>>();

  async function needsProxy({ destination, access }: Route): Promise<boolean> {
    const refusal = destinationRefusal(network.policy, destination);
    if (refusal) throw new OutboundError(refusal);
    const { host } = destination;
    if (isExempt(host)) return false;
    const found = isIP(host)
      ? [{ address: host }]
      : await withinTime(network.resolve(host), LOOKUP_PATIENCE_MS, "dns_failed").catch(() => []);
    // The proxy looks the name up again, and may take any of its addresses.
    if (found.length > 0) return found.every(({ address }) => isPublic(address) && !isExempt(address));
    // It may also find a private one, so those must be allowed, or the operator must have listed the name.
    return !LAN_NAME.test(host) && (access === "any" || network.policy.hosts.length > 0);
  }

  return async (route) => {
    const { key } = route;
    if (!chosen.has(key)) {
      chosen.set(key, needsProxy(route));
      setTimeout(() => chosen.delete(key), REMEMBER_MS).unref();
    }
    return (await chosen.get(key)) ? { ...route, key: `${key} proxy`, proxy } : route;
  };
}
