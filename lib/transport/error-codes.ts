import type { FieldError } from "@/lib/base/errors";
import type { Explanation } from "@/lib/events/delivery";

const NETWORK = {
  connection_refused: {
    cause: "The connection was refused.",
    next_step: "Check that the receiver is running, and that the port in the URL is right.",
  },
  connection_reset: {
    cause: "The receiver closed the connection without answering.",
    next_step: "Look in the receiver's log. It may expect TLS, or a client certificate that it trusts.",
  },
  host_unreachable: {
    cause: "There is no route to the receiver's address.",
    next_step: "Check that its machine is switched on and on the network.",
  },
  connect_timeout: {
    cause: "No connection was made in time.",
    next_step: "Check that the receiver's machine is switched on, and that no firewall is in the way.",
  },
  timeout: {
    cause: "The receiver did not answer in time.",
    next_step: "Have it answer before it does slow work, or raise this target's time-out.",
  },
  dns_not_found: {
    cause: "The host name does not resolve.",
    next_step: "Check its spelling, or use the receiver's IP address.",
  },
  dns_failed: {
    cause: "The name server did not answer.",
    next_step: "Check the DNS settings of the machine that runs the worker.",
  },
  tls_untrusted: { cause: "The certificate is not trusted.", next_step: "Add your CA to this target." },
  tls_expired: {
    cause: "The certificate has expired, or is not valid yet.",
    next_step: "Renew the receiver's certificate, and check the clock of the machine that runs the worker.",
  },
  tls_wrong_host: {
    cause: "The certificate is for another host name.",
    next_step: "Use a name that the certificate lists, or issue one for this name.",
  },
  tls_client_cert_refused: {
    cause: "The receiver wants a client certificate, and got none that it accepts.",
    next_step: "Give this target a client certificate from a CA that the receiver trusts.",
  },
  tls_not_spoken: {
    cause: "The receiver does not speak TLS on this port.",
    next_step: "Start the URL with http://, smtp:// or mqtt://, or use the receiver's TLS port.",
  },
  tls_failed: {
    cause: "The TLS handshake failed.",
    next_step: "Check that the receiver offers TLS 1.2 or later, and whether it wants a client certificate.",
  },
  invalid_response: {
    cause: "The answer was not valid HTTP.",
    next_step: "Check that the port in the URL belongs to a web server.",
  },
  mail_no_greeting: {
    cause: "The mail server did not greet in time.",
    next_step: "Check the port. On 465, the URL must start with smtps://.",
  },
  mail_not_spoken: {
    cause: "The answer was not valid SMTP.",
    next_step: "Check that the port in the URL belongs to an outgoing mail server.",
  },
  mail_no_tls: {
    cause: "The mail server offers no TLS, so the password was not sent.",
    next_step: "Use its port 587 or 465, or switch on STARTTLS there.",
  },
  mqtt_not_spoken: {
    cause: "The answer was not valid MQTT.",
    next_step: "Check that the port in the URL is the broker's own, and not the one for WebSockets.",
  },
  invalid_request: {
    cause: "The URL or a header of this target cannot be sent.",
    next_step: "Check them for line breaks and unusual characters.",
  },
  token_unreachable: {
    cause: "The OAuth2 token endpoint could not be reached in time.",
    next_step: "Check the token URL, and that its server is running.",
  },
  token_tls_failed: {
    cause: "The TLS handshake with the OAuth2 token endpoint failed.",
    next_step: "Check its certificate. If a private CA signed it, add that CA to this target.",
  },
  proxy_unreachable: {
    cause: "The proxy could not be reached.",
    next_step: "Check TIERHOOK_PROXY where the worker runs, and that the proxy is running.",
  },
  proxy_tls_failed: {
    cause: "The TLS handshake with the proxy failed.",
    next_step: "If it takes plain http, start TIERHOOK_PROXY with http://. Name a private CA in NODE_EXTRA_CA_CERTS.",
  },
  proxy_login_refused: {
    cause: "The proxy did not accept the user and password.",
    next_step: "Give them in TIERHOOK_PROXY, as in http://user:password@proxy.lan:3128.",
  },
  proxy_denied: {
    cause: "The proxy does not allow this host or port.",
    next_step: "Allow it in the proxy, or add the host to TIERHOOK_NO_PROXY.",
  },
  proxy_failed: {
    cause: "The proxy could not connect to this host.",
    next_step: "Check the host and port in the URL, and look in the proxy's log.",
  },
  interrupted: {
    cause: "The worker stopped before the receiver answered.",
    next_step: "Nothing to do: the delivery is sent again.",
  },
  network_failed: {
    cause: "The request failed before an answer came.",
    next_step: "Check the network between the worker and the receiver, then send a test.",
  },
} satisfies Record<string, Explanation>;

const EGRESS = {
  address_reserved: {
    cause: "The address is link-local, multicast or otherwise reserved.",
    next_step: "Use the receiver's ordinary address, or list its range in TIERHOOK_EGRESS_CIDRS.",
  },
  address_private: {
    cause: "The address is private, and private addresses are switched off.",
    next_step: "Set allow_private_network on this target, and list its range in TIERHOOK_EGRESS_CIDRS.",
  },
  host_not_allowed: {
    cause: "The host is not one that this installation may send to.",
    next_step: "Add it to TIERHOOK_EGRESS_HOSTS.",
  },
  https_required: {
    cause: "This installation sends over TLS only.",
    next_step: "Use https, mqtts, or a mail server with TLS, or switch off TIERHOOK_REQUIRE_HTTPS.",
  },
  token_url_denied: {
    cause: "The egress rules do not allow the OAuth2 token URL.",
    next_step: "Compare its scheme, host and address with the egress policy in Settings.",
  },
} satisfies Record<string, Explanation>;

const SECRET = {
  secret_missing: { cause: "A secret that this target needs is not set.", next_step: "Enter it in the target." },
  env_missing: {
    cause: "An environment variable that this target names is empty or not set.",
    next_step: "Set it where the worker runs, and restart the worker.",
  },
  env_forbidden: {
    cause: "Tierhook's own variables and the database's cannot be used as a secret.",
    next_step: "Put the secret in a variable of its own.",
  },
  key_file_unreadable: {
    cause: "The key file is missing, empty, too large to be a key, or cannot be read.",
    next_step: "Check its path, and that the user who runs the worker may read it.",
  },
  key_file_forbidden: {
    cause: "The key file leads into Tierhook's data directory.",
    next_step: "Keep the key somewhere else.",
  },
  secret_unsendable: {
    cause: "The secret holds a line break or a character outside Latin-1, which no header can carry.",
    next_step: "Check that it was copied whole and alone.",
  },
  signing_secret_invalid: {
    cause: "The signing secret is not whsec_ followed by base64.",
    next_step: "Copy it again, or leave it out to have one made.",
  },
  key_invalid: {
    cause: "The key is not a private key in PEM form, or it has a passphrase.",
    next_step: "Give the whole key without a passphrase, with its BEGIN and END lines and real line breaks.",
  },
  key_wrong_type: {
    cause: "The key does not suit the algorithm.",
    next_step: "RS256 takes an RSA key of 2048 bits or more, ES256 a P-256 key, and HS256 a shared secret.",
  },
  certificate_invalid: {
    cause: "The certificate is not in PEM form, or is too weak to use.",
    next_step: "Give the whole certificate, with its BEGIN and END lines.",
  },
  client_key_mismatch: {
    cause: "The key does not belong to the client certificate.",
    next_step: "Give the key that the certificate was issued for.",
  },
  token_refused: {
    cause: "The OAuth2 token endpoint refused to give a token.",
    next_step: "Check the client id, the client secret and the scope.",
  },
  token_failed: {
    cause: "The OAuth2 token endpoint did not answer with a bearer token.",
    next_step: "Check the token URL, and look in its server's log.",
  },
} satisfies Record<string, Explanation>;

/** Every reason why a request got no status. Only these codes are recorded: a client's own message may quote a secret. */
export const ERROR_CODES = { ...NETWORK, ...EGRESS, ...SECRET };
export type OutboundCode = keyof typeof ERROR_CODES;

type Failure = "network_error" | "egress_denied" | "secret_unavailable";

export function failureOf(code: OutboundCode): Failure {
  if (code in EGRESS) return "egress_denied";
  return code in SECRET ? "secret_unavailable" : "network_error";
}

export function explainCode(code: OutboundCode): string {
  return `${ERROR_CODES[code].cause} ${ERROR_CODES[code].next_step}`;
}

export class OutboundError extends Error {
  override readonly name = "OutboundError";

  constructor(readonly code: OutboundCode) {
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
