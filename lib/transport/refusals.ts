import type { EffectiveTarget } from "@/lib/config/fields";
import type { Category, Explanation } from "@/lib/events/delivery";
import type { Outcome, StoredFailure, Words } from "./outcome";

const MAIL = {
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

const BROKER = {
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

export type RefusalCode = keyof typeof MAIL | keyof typeof BROKER;

/** These are about one message, and say nothing against the receiver. */
export const PAYLOAD_REFUSALS: RefusalCode[] = [
  "mail_recipient_deferred",
  "mail_too_large",
  "mail_content_refused",
  "mqtt_topic_invalid",
  "mqtt_too_large",
  "mqtt_payload_refused",
];

/** The outcome of an attempt that a mail server or a broker said no to. `status` is its reply or reason code. */
export function refused(
  error_code: RefusalCode,
  { status, transient }: { status?: number; transient: boolean },
  { retry_on }: Pick<EffectiveTarget, "retry_on">,
): Outcome {
  const ofMail: Category = transient ? "mail_deferred" : "mail_refused";
  const payloadRefused = PAYLOAD_REFUSALS.includes(error_code);
  return {
    delivered: false,
    category: error_code in MAIL ? ofMail : "broker_refused",
    status,
    error_code,
    retry: transient || retry_on === "any",
    countsForBreaker: !payloadRefused,
    payloadRefused,
  };
}

function explainBy(table: Record<string, Words>, unit: string): (failure: StoredFailure) => Explanation | undefined {
  return ({ category, error_code, status }) => {
    // A delivery that was stopped or crowded out still has the code of its last attempt.
    const words = /^(mail_|broker_|expired)/.test(category) ? table[error_code ?? ""] : undefined;
    return words && { cause: `${words[0]}${status ? ` (${unit} ${status})` : ""}.`, next_step: words[1] };
  };
}

export const explainMail = explainBy(MAIL, "SMTP");
export const explainBroker = explainBy(BROKER, "MQTT");

/** For a mail that was delivered, but not to all. */
export function explainPartlyRefused(recipients: string[]): Explanation {
  return {
    cause: `The mail server refused ${recipients.join(", ")}, and took the mail for the others.`,
    next_step: "Mend the address, or take it off the target.",
  };
}
