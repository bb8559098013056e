import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { isIP, isIPv6, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import ipaddr from "ipaddr.js";
import type { Destination } from "@/lib/base/url";
import { classifyError } from "../classify-error";
import { startDeadline } from "../deadline";
import { dial, type Network, type Route, routeTo } from "../dial";
import { type OutboundCode, OutboundError } from "../error-codes";
import { basicAuthorization } from "./headers";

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

/** Names and values in turn. */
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
  const { host, port, secure } = route.destination;
  if (!secure) return outer;

  let socket = outer;
  const timer = startDeadline(TUNNEL_TIMEOUT_MS, () => socket.destroy(new OutboundError("connect_timeout")));
  try {
    await openTunnel(outer, `${isIPv6(host) ? `[${host}]` : host}:${port}`, proxy);
    const servername = isIP(host) ? undefined : host.replace(/\.$/, "");
    socket = connectTls({ socket: outer, host, servername, ...route.tls.options });
    socket.on("error", () => socket.destroy());
    await once(socket, "secureConnect");
    return socket;
  } catch (error) {
    outer.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

async function openTunnel(socket: Socket, path: string, proxy: Destination): Promise<void> {
  const headers = ["Host", path, ...proxyHeaders(proxy)];
  const asking = request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
  const [answer]: (IncomingMessage | undefined)[] = await once(asking, "connect").catch(() => []);
  const status = answer?.statusCode ?? 0;
  if (status < 200 || status >= 300) throw new OutboundError(REFUSALS[status] ?? "proxy_failed");
}
