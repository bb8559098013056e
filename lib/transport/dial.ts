import type { LookupAddress } from "node:dns";
import { once } from "node:events";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import type { Destination } from "@/lib/base/url";
import { startDeadline, withinTime } from "./deadline";
import { addressRefusal, destinationRefusal, type EgressPolicy, type PrivateAccess } from "./egress";
import { OutboundError } from "./error-codes";
import type { ResolveHost } from "./resolve-host";
import type { TlsIdentity } from "./tls";

const CONNECT_TIMEOUT_MS = 5000;
/** Node gives each address of a name 250 ms, which is too little for a far host. */
const ADDRESS_TIMEOUT_MS = 1500;
/** All sockets read into this, and copy out what came. Node would allocate as much for every answer, however short. */
const READ_BUFFER = Buffer.alloc(64 * 1024);

export interface Network {
  policy: EgressPolicy;
  resolve: ResolveHost;
}

/** Where a connection goes and on what terms. Requests with the same `key` may share one. */
export interface Route {
  key: string;
  destination: Destination;
  access: PrivateAccess;
  tls: TlsIdentity;
}

export function routeTo(destination: Destination, access: PrivateAccess, tls: TlsIdentity): Route {
  return { key: `${destination.origin} ${access} ${tls.key}`, destination, access, tls };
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
export async function dial(
  network: Network,
  { destination, access, tls }: Route,
  onResolved?: () => void,
): Promise<Socket> {
  const deadline = performance.now() + CONNECT_TIMEOUT_MS;
  const addresses = await withinTime(allowedAddresses(network, destination, access), CONNECT_TIMEOUT_MS, "dns_failed");
  onResolved?.();
  const { host, port, secure } = destination;
  const lookup: LookupFunction = (_host, _options, answer) => process.nextTick(answer, null, addresses);
  const options = {
    host,
    port,
    lookup,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT_MS,
    onread: {
      buffer: READ_BUFFER,
      callback: (size: number) => socket.push(Buffer.from(READ_BUFFER.subarray(0, size))),
    },
  };
  const servername = isIP(host) ? undefined : host.replace(/\.$/, "");
  const socket: Socket = secure ? connectTls({ ...options, ...tls.options, servername }) : connect(options);
  // A TLS alert after the handshake ("certificate required") leaves the socket open, and a client would report only
  // the close that follows.
  socket.on("error", () => socket.destroy());
  const timer = startDeadline(deadline - performance.now(), () => socket.destroy(new OutboundError("connect_timeout")));
  await once(socket, secure ? "secureConnect" : "connect").finally(() => clearTimeout(timer));
  return socket.setNoDelay(true);
}
