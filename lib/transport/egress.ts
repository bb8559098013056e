import ipaddr from "ipaddr.js";
import type { Settings } from "@/lib/base/settings";
import type { Destination } from "@/lib/base/url";
import type { OutboundCode } from "./error-codes";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** The operator's rules, from the environment. */
export interface EgressRules {
  ranges: [Address, number][];
  hosts: string[];
  requireHttps: boolean;
}

/** Which private addresses a target may reach: any, those in the operator's ranges, or none. */
export type PrivateAccess = "any" | "listed" | "none";

const PRIVATE_RANGES = new Set(["private", "loopback", "carrierGradeNat", "uniqueLocal"]);
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export function egressPolicy(settings: Settings): EgressRules {
  return {
    ranges: settings.TIERHOOK_EGRESS_CIDRS.map((range) => ipaddr.parseCIDR(range)),
    hosts: settings.TIERHOOK_EGRESS_HOSTS.map(comparableHost),
    requireHttps: settings.TIERHOOK_REQUIRE_HTTPS,
  };
}

export function privateAccess(allowPrivateAddresses: boolean, allowPrivateNetwork: boolean): PrivateAccess {
  if (allowPrivateAddresses) return "any";
  return allowPrivateNetwork ? "listed" : "none";
}

/** Why the scheme or the host name is refused, if it is. */
export function destinationRefusal(
  policy: EgressRules,
  { origin, secure, host }: Destination,
): OutboundCode | undefined {
  // SMTP gets its TLS after it has connected, and its transport insists on it then.
  if (policy.requireHttps && !secure && !origin.startsWith("smtp:")) return "https_required";
  const name = comparableHost(host);
  const matches = (entry: string) => (entry.startsWith("*.") ? name.endsWith(entry.slice(1)) : name === entry);
  return policy.hosts.length === 0 || policy.hosts.some(matches) ? undefined : "host_not_allowed";
}

/** Why an IP address may not be dialled, if it may not. */
export function addressRefusal(policy: EgressRules, access: PrivateAccess, text: string): OutboundCode | undefined {
  const address = parseAddress(text);
  const listed = policy.ranges.some((range) => inRange(address, range));
  if (PRIVATE_RANGES.has(address.range())) {
    return access === "any" || (access === "listed" && listed) ? undefined : "address_private";
  }
  return isPublic(text) || listed ? undefined : "address_reserved";
}

export function isPublic(text: string): boolean {
  const address = parseAddress(text);
  return address.range() === "unicast" && (address.kind() === "ipv4" || address.match(GLOBAL_IPV6));
}

/** Whether an entry of `TIERHOOK_NO_PROXY` covers a host name or an address. A name covers those below it. */
export function covers(entry: string, host: string): boolean {
  if (ipaddr.isValidCIDR(entry)) return ipaddr.isValid(host) && inRange(parseAddress(host), ipaddr.parseCIDR(entry));
  return entry === "*" || `.${comparableHost(host)}`.endsWith(`.${comparableHost(entry.replace(/^\*?\./, ""))}`);
}

function inRange(address: Address, range: [Address, number]): boolean {
  return range[0].kind() === address.kind() && address.match(range);
}

/** A mapped address comes back as the IPv4 address that it reaches. */
function parseAddress(text: string): Address {
  // ipaddr.js takes `::1.2.3.4` for `::ffff:1.2.3.4`. It is another address, and a reserved one.
  return ipaddr.process(text.replace(/^::(?=\d+\.)/, "::0:"));
}

function comparableHost(host: string): string {
  const bracketed = ipaddr.IPv6.isValid(host) ? `[${host}]` : host;
  return (URL.parse(`http://${bracketed}`)?.hostname ?? host).replace(/\.$/, "");
}
