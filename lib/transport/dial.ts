import type { LookupAddress } from "node:dns";
import { lookup as lookUpName } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { type ConnectionOptions, connect as connectTls } from "node:tls";
import { rememberLast } from "@/lib/base/memoize";
import { type Destination, parseUrl } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { shared, startDeadline, withinTime } from "./deadline";
import { addressRefusal, destinationRefusal, type EgressRules, type PrivateAccess, privateAccess } from "./egress";
import { OutboundError } from "./error-codes";
import { readSecret } from "./secrets";
import { type TlsIdentity, tlsIdentityOf } from "./tls";

const CONNECT_TIMEOUT_MS = 5000;
/** Node gives each address of a name 250 ms, which is too little for a far host. */
const ADDRESS_TIMEOUT_MS = 1500;

export type ResolveHost = (host: string) => Promise<LookupAddress[]>;

/** The system's resolver, since a LAN's names are often in the hosts file, mDNS or a search domain. */
export const resolveHost: ResolveHost = shared((host: string) => lookUpName(host, { all: true }));

export interface Network {
  policy: EgressRules;
  resolve: ResolveHost;
}

/** Where a connection goes and on what terms. Requests with the same `key` may share one. */
export interface Route {
  key: string;
  destination: Destination;
  access: PrivateAccess;
  tls: TlsIdentity;
}

/** The parts of a URL, if it is valid. */
export function validParts(url: string): Destination | undefined {
  const destination = parseUrl(url);
  return "problem" in destination ? undefined : destination;
}

/** The parts of a URL that is about to be used. */
export function partsOf(url: string): Destination {
  const destination = validParts(url);
  if (!destination) throw new OutboundError("invalid_request");
  return destination;
}

export function routeTo(destination: Destination, access: PrivateAccess, tls: TlsIdentity): Route {
  return { key: `${destination.origin} ${access} ${tls.key}`, destination, access, tls };
}

/** Gives the route of a target's request. The client's key is read each time, and the rest is made only on a change. */
export function prepareRoute(target: EffectiveTarget): (url: string, allowPrivateAddresses: boolean) => Route {
  const { client_cert, allow_private_network } = target;
  const tlsWith = rememberLast((clientKey?: string) => tlsIdentityOf(target, clientKey));
  const routeOf = rememberLast((url: string, allowPrivateAddresses: boolean, clientKey?: string) =>
    routeTo(partsOf(url), privateAccess(allowPrivateAddresses, allow_private_network), tlsWith(clientKey)),
  );
  return (url, allow) => routeOf(url, allow, client_cert && readSecret(client_cert.key, client_cert.key_env));
}

/** The addresses of a destination that the rules allow. Throws when there is none. */
export async function allowedAddresses(
  { policy, resolve }: Network,
  destination: Destination,
  access: PrivateAccess,
): Promise<LookupAddress[]> {
  const refusal = destinationRefusal(policy, destination);
  if (refusal) throw new OutboundError(refusal);
  const family = isIP(destination.host);
  const addresses = family ? [{ address: destination.host, family }] : await resolve(destination.host);
  const refusals = addresses.map(({ address }) => addressRefusal(policy, access, address));
  if (!refusals.includes(undefined)) throw new OutboundError(refusals[0] ?? "dns_not_found");
  return addresses.filter((_, index) => !refusals[index]);
}

/**
 * Connects, with TLS if the destination is secure. Only addresses that passed the rules are dialled, with no second
 * lookup in between.
 */
export async function dial(network: Network, route: Route, onResolved?: () => void): Promise<Socket> {
  const { destination, access } = route;
  const deadline = performance.now() + CONNECT_TIMEOUT_MS;
  const addresses = await withinTime(allowedAddresses(network, destination, access), CONNECT_TIMEOUT_MS, "dns_failed");
  onResolved?.();
  const lookup: LookupFunction = (_host, _options, answer) => process.nextTick(answer, null, addresses);
  const way = { lookup, autoSelectFamily: true, autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT_MS };
  return establish(route, way, deadline);
}

/** Connects in the given way: by a `lookup`, or inside a `socket`. `deadline` is as `performance.now()` counts. */
export async function establish(
  { destination, tls }: Route,
  way: ConnectionOptions,
  deadline: number,
): Promise<Socket> {
  const { host, port, secure } = destination;
  const options = { ...way, host, port };
  const servername = isIP(host) ? undefined : host.replace(/\.$/, "");
  const socket = secure ? connectTls({ ...options, ...tls.options, servername }) : connect(options);
  // A TLS alert after the handshake ("certificate required") leaves the socket open, and a client would report only
  // the close that follows.
  socket.on("error", () => socket.destroy());
  const timer = startDeadline(deadline - performance.now(), () => socket.destroy(new OutboundError("connect_timeout")));
  await once(socket, secure ? "secureConnect" : "connect").finally(() => clearTimeout(timer));
  return socket.setNoDelay(true);
}
