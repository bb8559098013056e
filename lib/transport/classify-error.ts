import { errors } from "undici";
import { type OutboundCode, OutboundError } from "./error-codes";

/** Tried in order on the `code` that Node, OpenSSL or undici gave the error. */
const RULES: [RegExp, OutboundCode][] = [
  [/^ECONNREFUSED$/, "connection_refused"],
  [/^(ECONNRESET|ECONNABORTED|EPIPE|UND_ERR_SOCKET)$/, "connection_reset"],
  [/^(EHOSTUNREACH|EHOSTDOWN|ENETUNREACH|ENETDOWN|EADDRNOTAVAIL)$/, "host_unreachable"],
  [/^(ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/, "connect_timeout"],
  [/^ENOTFOUND$/, "dns_not_found"],
  [/^EAI_/, "dns_failed"],
  [/^ERR_SSL_.*ALERT_.*(CERTIFICATE|UNKNOWN_CA)/, "tls_client_cert_refused"],
  [/^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/, "tls_not_spoken"],
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, "tls_wrong_host"],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, "tls_expired"],
  [/^(CERT_|UNABLE_TO_|INVALID_(CA|PURPOSE)$)|SELF_SIGNED/, "tls_untrusted"],
  [/^(ERR_SSL_|ERR_TLS_|EPROTO$)/, "tls_failed"],
  [/^UND_ERR_HEADERS_OVERFLOW$/, "invalid_response"],
  [/^UND_ERR_(INVALID_ARG|NOT_SUPPORTED)$/, "invalid_request"],
  [/^UND_ERR_DESTROYED$/, "interrupted"],
];

/** The fixed code for any error. Its message is never read. */
export function classifyError(error: unknown): OutboundCode {
  if (error instanceof OutboundError) return error.code;
  if (error instanceof errors.HTTPParserError) return "invalid_response";
  // One error per address of a name, where the first rule says most: a refusal beats an IPv6 address with no route.
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
  const codes = causes.map((cause) => String((cause as NodeJS.ErrnoException | undefined)?.code));
  return RULES.find(([pattern]) => codes.some((code) => pattern.test(code)))?.[1] ?? "network_failed";
}
