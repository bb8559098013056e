import type { FieldError } from "@/lib/base/errors";
import type { Category } from "@/lib/events/delivery";
import { BROKER, EGRESS, MAIL, NETWORK, SECRET } from "./failure-words";

/** Only these codes are recorded: a client's own message may quote a secret. */
export const WORDS_BY_CODE = { ...NETWORK, ...EGRESS, ...SECRET, ...MAIL, ...BROKER };
export type OutboundCode = keyof typeof WORDS_BY_CODE;

export function categoryOfCode(code: string): Category {
  if (code in EGRESS) return "egress_denied";
  if (code in SECRET) return "secret_unavailable";
  if (code in MAIL) return "mail_refused";
  return code in BROKER ? "broker_refused" : "network_error";
}

export function explainCode(code: OutboundCode): string {
  return WORDS_BY_CODE[code].join(". ");
}

export class OutboundError extends Error {
  override readonly name = "OutboundError";

  constructor(
    readonly code: OutboundCode,
    /** The reply code of a mail server that refused, or a broker's reason code. */
    readonly status?: number,
  ) {
    super(explainCode(code));
  }
}

/** Checks a field's value with the function that sending uses on it, so that the two cannot disagree. */
export function valueProblems(path: string, value: string | undefined, use: (value: string) => unknown): FieldError[] {
  try {
    if (value) use(value);
    return [];
  } catch (error) {
    if (!(error instanceof OutboundError)) throw error;
    return [{ path, message: error.message }];
  }
}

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
