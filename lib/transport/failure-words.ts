// Each way in which an attempt can fail, but for an HTTP status: the code that is stored, and its words.
import type { Explanation } from "@/lib/events/schemas";

/** The cause has no full stop, since the receiver's own number for it may follow. */
export type Words = readonly [cause: string, nextStep: string];

export const NETWORK = {
  connection_refused: [
    "The connection was refused",
    "Check that the receiver is running, and that the port in the URL is right.",
  ],
  connection_reset: [
    "The receiver closed the connection without answering",
    "Look in the receiver's log. It may expect TLS, or a client certificate that it trusts.",
  ],
  host_unreachable: [
    "There is no route to the receiver's address",
    "Check that its machine is switched on and on the network.",
  ],
  connect_timeout: [
    "No connection was made in time",
    "Check that the receiver's machine is switched on, and that no firewall is in the way.",
  ],
  timeout: [
    "The receiver did not answer in time",
    "Have it answer before it does slow work, or raise this target's time-out.",
  ],
  dns_not_found: ["The host name does not resolve", "Check its spelling, or use the receiver's IP address."],
  dns_failed: ["The name server did not answer", "Check the DNS settings of the machine that runs the worker."],
  tls_untrusted: ["The certificate is not trusted", "Add your CA to this target."],
  tls_expired: [
    "The certificate has expired, or is not valid yet",
    "Renew the receiver's certificate, and check the clock of the machine that runs the worker.",
  ],
  tls_wrong_host: [
    "The certificate is for another host name",
    "Use a name that the certificate lists, or issue one for this name.",
  ],
  tls_client_cert_refused: [
    "The receiver wants a client certificate, and got none that it accepts",
    "Give this target a client certificate from a CA that the receiver trusts.",
  ],
  tls_not_spoken: [
    "The receiver does not speak TLS on this port",
    "Start the URL with http://, smtp:// or mqtt://, or use the receiver's TLS port.",
  ],
  tls_failed: [
    "The TLS handshake failed",
    "Check that the receiver offers TLS 1.2 or later, and whether it wants a client certificate.",
  ],
  invalid_response: ["The answer was not valid HTTP", "Check that the port in the URL belongs to a web server."],
  mail_no_greeting: [
    "The mail server did not greet in time",
    "Check the port. On 465, the URL must start with smtps://.",
  ],
  mail_not_spoken: [
    "The answer was not valid SMTP",
    "Check that the port in the URL belongs to an outgoing mail server.",
  ],
  mail_no_tls: [
    "The mail server offers no TLS, so the password was not sent",
    "Use its port 587 or 465, or switch on STARTTLS there.",
  ],
  mqtt_not_spoken: [
    "The answer was not valid MQTT",
    "Check that the port in the URL is the broker's own, and not the one for WebSockets.",
  ],
  invalid_request: [
    "The URL or a header of this target cannot be sent",
    "Check them for line breaks and unusual characters.",
  ],
  token_unreachable: [
    "The OAuth2 token endpoint could not be reached in time",
    "Check the token URL, and that its server is running.",
  ],
  token_tls_failed: [
    "The TLS handshake with the OAuth2 token endpoint failed",
    "Check its certificate. If a private CA signed it, add that CA to this target.",
  ],
  proxy_unreachable: [
    "The proxy could not be reached",
    "Check TIERHOOK_PROXY where the worker runs, and that the proxy is running.",
  ],
  proxy_tls_failed: [
    "The TLS handshake with the proxy failed",
    "If it takes plain http, start TIERHOOK_PROXY with http://. Name a private CA in NODE_EXTRA_CA_CERTS.",
  ],
  proxy_login_refused: [
    "The proxy did not accept the user and password",
    "Give them in TIERHOOK_PROXY, as in http://user:password@proxy.lan:3128.",
  ],
  proxy_denied: [
    "The proxy does not allow this host or port",
    "Allow it in the proxy, or add the host to TIERHOOK_NO_PROXY.",
  ],
  proxy_failed: [
    "The proxy could not connect to this host",
    "Check the host and port in the URL, and look in the proxy's log.",
  ],
  interrupted: ["The worker stopped before the receiver answered", "Nothing to do: the delivery is sent again."],
  network_failed: [
    "The request failed before an answer came",
    "Check the network between the worker and the receiver, then send a test.",
  ],
} satisfies Record<string, Words>;

export const EGRESS = {
  address_reserved: [
    "The address is link-local, multicast or otherwise reserved",
    "Use the receiver's ordinary address, or list its range in TIERHOOK_EGRESS_CIDRS.",
  ],
  address_private: [
    "The address is private, and private addresses are switched off",
    "Set allow_private_network on this target, and list its range in TIERHOOK_EGRESS_CIDRS.",
  ],
  host_not_allowed: ["The host is not one that this installation may send to", "Add it to TIERHOOK_EGRESS_HOSTS."],
  https_required: [
    "This installation sends over TLS only",
    "Use https, mqtts, or a mail server with TLS, or switch off TIERHOOK_REQUIRE_HTTPS.",
  ],
  token_url_denied: [
    "The egress rules do not allow the OAuth2 token URL",
    "Compare its scheme, host and address with the egress policy in Settings.",
  ],
} satisfies Record<string, Words>;

export const SECRET = {
  secret_missing: ["A secret that this target needs is not set", "Enter it in the target."],
  env_missing: [
    "An environment variable that this target names is empty or not set",
    "Set it where the worker runs, and restart the worker.",
  ],
  env_forbidden: [
    "Tierhook's own variables and the database's cannot be used as a secret",
    "Put the secret in a variable of its own.",
  ],
  key_file_unreadable: [
    "The key file is missing, empty, too large to be a key, or cannot be read",
    "Check its path, and that the user who runs the worker may read it.",
  ],
  key_file_forbidden: ["The key file leads into Tierhook's data directory", "Keep the key somewhere else."],
  secret_unsendable: [
    "The secret holds a line break or a character outside Latin-1, which no header can carry",
    "Check that it was copied whole and alone.",
  ],
  signing_secret_invalid: [
    "The signing secret is not whsec_ followed by base64",
    "Copy it again, or leave it out to have one made.",
  ],
  key_invalid: [
    "The key is not a private key in PEM form, or it has a passphrase",
    "Give the whole key without a passphrase, with its BEGIN and END lines and real line breaks.",
  ],
  key_wrong_type: [
    "The key does not suit the algorithm",
    "RS256 takes an RSA key of 2048 bits or more, ES256 a P-256 key, and HS256 a shared secret.",
  ],
  certificate_invalid: [
    "The certificate is not in PEM form, or is too weak to use",
    "Give the whole certificate, with its BEGIN and END lines.",
  ],
  client_key_mismatch: [
    "The key does not belong to the client certificate",
    "Give the key that the certificate was issued for.",
  ],
  token_refused: [
    "The OAuth2 token endpoint refused to give a token",
    "Check the client id, the client secret and the scope.",
  ],
  token_failed: [
    "The OAuth2 token endpoint did not answer with a bearer token",
    "Check the token URL, and look in its server's log.",
  ],
} satisfies Record<string, Words>;

export const MAIL = {
  mail_deferred: ["The mail server cannot take the mail now", "If it lasts, look in its log, or at your quota."],
  mail_recipient_deferred: [
    "The mail server put off some recipients, and took the mail for the others",
    "Only they are tried again. If it lasts, check whether their mailbox is full.",
  ],
  mail_session_refused: ["The mail server refused to talk", "Check that it takes mail from the worker's address."],
  mail_starttls_refused: [
    "The mail server offered TLS, and then refused it",
    "Check the certificate that it is set to use.",
  ],
  mail_password_refused: [
    "The mail server refused the password",
    "Check the username and password. Many providers want an app password.",
  ],
  mail_login_needed: [
    "The mail server wants a login or TLS first",
    "Give this target a username and password, and use the server's port 587 or 465.",
  ],
  mail_sender_refused: ["The mail server refused the sender", "Use a from address that this account may send as."],
  mail_recipients_refused: [
    "The mail server refused every recipient",
    "Check the addresses, and whether the server wants a login before it passes mail on.",
  ],
  mail_too_large: [
    "The mail server has no room for this mail",
    "Check its size limit, and that the mailbox is not full.",
  ],
  mail_content_refused: ["The mail server refused this mail", "Look in its log: it may have taken the mail for spam."],
} satisfies Record<string, Words>;

export const BROKER = {
  mqtt_unavailable: [
    "The broker cannot take the message now",
    "Check whether it is starting, overloaded or over a quota.",
  ],
  mqtt_login_refused: ["The broker refused the login", "Check the username and password, or the client certificate."],
  mqtt_topic_denied: ["The broker does not let this user publish to the topic", "Allow the topic in the broker's ACL."],
  mqtt_topic_invalid: [
    "The topic is empty, too long or not valid",
    "Check the URL's path, and the values that fill it.",
  ],
  mqtt_too_large: [
    "The message is too large for the broker",
    "Lower max_files_per_event, or raise the broker's limit.",
  ],
  mqtt_payload_refused: ["The broker did not accept the payload", "Check that it expects this target's format."],
  mqtt_retain_refused: ["The broker does not keep retained messages", "Switch off retain on this target."],
  mqtt_qos_refused: ["The broker does not acknowledge messages", "Let it take QoS 1."],
  mqtt_refused: ["The broker refused", "Look in the broker's log for its reason."],
} satisfies Record<string, Words>;

/** For a mail that was delivered, but not to all. */
export function explainPartlyRefused(recipients: string[]): Explanation {
  return {
    cause: `The mail server refused ${recipients.join(", ")}, and took the mail for the others.`,
    next_step: "Mend the address, or take it off the target.",
  };
}

/** The refusals that are about one message, and say nothing against the receiver. */
export const PAYLOAD_REFUSALS: string[] = [
  "mail_recipient_deferred",
  "mail_too_large",
  "mail_content_refused",
  "mqtt_topic_invalid",
  "mqtt_too_large",
  "mqtt_payload_refused",
] satisfies (keyof typeof MAIL | keyof typeof BROKER)[];
