import { type OutboundCode, OutboundError } from "./error-codes";

/** Matched in order against the `code` that Node or OpenSSL gave the error. */
const RULES: [RegExp, OutboundCode][] = [
  [/^ECONNREFUSED$/, "connection_refused"],
  [/^(ECONNRESET|ECONNABORTED|EPIPE)$/, "connection_reset"],
  [/^(EHOSTUNREACH|EHOSTDOWN|ENETUNREACH|ENETDOWN|EADDRNOTAVAIL)$/, "host_unreachable"],
  [/^ETIMEDOUT$/, "connect_timeout"],
  [/^ENOTFOUND$/, "dns_not_found"],
  [/^EAI_/, "dns_failed"],
  [/^ERR_SSL_.*ALERT_.*(CERTIFICATE|UNKNOWN_CA)/, "tls_client_cert_refused"],
  [/^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/, "tls_not_spoken"],
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, "tls_wrong_host"],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, "tls_expired"],
  [/^(CERT_|UNABLE_TO_|INVALID_(CA|PURPOSE)$)|SELF_SIGNED/, "tls_untrusted"],
  [/^(ERR_SSL_|ERR_TLS_|EPROTO$)/, "tls_failed"],
];

/** The fixed code for any error. Its message is never read. */
export function classifyError(error: unknown): OutboundCode {
  if (error instanceof OutboundError) return error.code;
  // A name with several addresses fails with an error for each. The earliest rule wins: "refused" says more than "no route".
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
  const codes = causes.map((cause) => String((cause as NodeJS.ErrnoException | undefined)?.code));
  return RULES.find(([pattern]) => codes.some((code) => pattern.test(code)))?.[1] ?? "network_failed";
}
