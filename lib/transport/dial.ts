import type { LookupAddress } from "node:dns";
import { once } from "node:events";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import type { Destination } from "@/lib/base/url";
import { addressRefusal, destinationRefusal, type EgressPolicy, type PrivateAccess } from "./egress";
import { OutboundError } from "./error-codes";
import type { ResolveHost } from "./resolve-host";
import type { TlsIdentity } from "./tls";

const CONNECT_TIMEOUT_MS = 5000;
/** Node gives each address of a name 250 ms, which is too little for a far host. */
const ADDRESS_TIMEOUT_MS = 1500;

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

/** One attempt to connect. Only addresses that passed the rules are dialled, with no second lookup in between. */
export class Dial {
  readonly connected: Promise<Socket>;
  private socket?: Socket;
  private cancelled = false;
  private reject!: (error: Error) => void;

  constructor(network: Network, route: Route) {
    const timer = setTimeout(() => this.cancel(), CONNECT_TIMEOUT_MS);
    this.connected = new Promise<Socket>((resolve, reject) => {
      this.reject = reject;
      this.open(network, route).then(resolve, reject);
    }).finally(() => clearTimeout(timer));
  }

  /** What running out of time means at this stage. */
  get timeoutCode(): "connect_timeout" | "dns_failed" {
    return this.socket ? "connect_timeout" : "dns_failed";
  }

  cancel(): void {
    this.cancelled = true;
    this.reject(new OutboundError(this.timeoutCode));
    this.socket?.destroy();
  }

  private async open(network: Network, { destination, access, tls }: Route): Promise<Socket> {
    const addresses = await allowedAddresses(network, destination, access);
    if (this.cancelled) throw new OutboundError(this.timeoutCode);
    const { host, port, secure } = destination;
    const lookup: LookupFunction = (_host, _options, answer) => process.nextTick(answer, null, addresses);
    const options = { host, port, lookup, autoSelectFamily: true, autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT_MS };
    const servername = isIP(host) ? undefined : host.replace(/\.$/, "");
    const socket = secure ? connectTls({ ...options, ...tls.options, servername }) : connect(options);
    this.socket = socket;
    // A TLS alert after the handshake ("certificate required") leaves the socket open, and undici would report only
    // the close that follows.
    socket.on("error", () => socket.destroy());
    await once(socket, secure ? "secureConnect" : "connect");
    return socket.setNoDelay(true);
  }
}
