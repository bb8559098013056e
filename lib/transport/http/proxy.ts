import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { isIP, isIPv6, type Socket } from "node:net";
import ipaddr from "ipaddr.js";
import type { Settings } from "@/lib/base/settings";
import { type Destination, parseUrl } from "@/lib/base/url";
import { withinTime } from "../deadline";
import { dial, establish, type Network, type Route, routeTo } from "../dial";
import { covers, destinationRefusal, isPublic } from "../egress";
import { classifyError, type OutboundCode, OutboundError } from "../error-codes";
import { basicAuthorization } from "./headers";

/** A network that needs a proxy often has no name server for the outside, or one that never answers. */
const LOOKUP_PATIENCE_MS = 2000;
const REMEMBER_MS = 30_000;

/** Names that mean something on a LAN only. While such a machine is off, its requests must not go to the proxy. */
const LAN_NAME = /^[^.]+\.?$|\.(local|localhost|localdomain|lan|home|internal|home\.arpa)\.?$/;

export interface HttpRoute extends Route {
  proxy?: Destination;
}

/** Says how a route's requests go. Rejects with an `OutboundError`. */
type ChooseWay = (route: Route) => Promise<HttpRoute>;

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

const TUNNEL_TIMEOUT_MS = 10_000;

/** The proxy is the operator's own choice. Neither the rules for targets nor a target's TLS settings apply to it. */
const ANYWHERE = { ranges: ["0.0.0.0/0", "::/0"].map((all) => ipaddr.parseCIDR(all)), hosts: [], requireHttps: false };
const USUAL_TLS = { key: "", options: { rejectUnauthorized: true } };

/** tinyproxy answers a wrong password with 401. */
const REFUSALS: Record<number, OutboundCode> = {
  401: "proxy_login_refused",
  403: "proxy_denied",
  407: "proxy_login_refused",
};

/** Each name is followed by its value. */
export function proxyHeaders({ credentials }: Destination): string[] {
  return credentials ? ["Proxy-Authorization", basicAuthorization(credentials)] : [];
}

/**
 * For https, a tunnel with the target's own TLS inside it. For http, a connection to the proxy, which takes requests
 * with the whole URL: most proxies open no tunnel to port 80.
 */
export async function dialThrough(proxy: Destination, { resolve }: Network, route: Route): Promise<Socket> {
  const outer = await dial({ policy: ANYWHERE, resolve }, routeTo(proxy, "any", USUAL_TLS)).catch((error) => {
    throw new OutboundError(classifyError(error).startsWith("tls_") ? "proxy_tls_failed" : "proxy_unreachable");
  });
  if (!route.destination.secure) return outer;

  const deadline = performance.now() + TUNNEL_TIMEOUT_MS;
  try {
    await withinTime(openTunnel(outer, route.destination, proxy), TUNNEL_TIMEOUT_MS, "proxy_failed");
    return await establish(route, { socket: outer }, deadline);
  } catch (error) {
    outer.destroy();
    throw error;
  }
}

async function openTunnel(socket: Socket, { host, port }: Destination, proxy: Destination): Promise<void> {
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const headers = ["Host", path, ...proxyHeaders(proxy)];
  const asking = request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
  const [answer]: (IncomingMessage | undefined)[] = await once(asking, "connect").catch(() => []);
  const status = answer?.statusCode ?? 0;
  if (status < 200 || status >= 300) throw new OutboundError(REFUSALS[status] ?? "proxy_failed");
}
