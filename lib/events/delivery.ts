export const STATES = ["pending", "retrying", "delivered", "dead_letter", "discarded"] as const;
export type DeliveryState = (typeof STATES)[number];

/** The ways in which a delivery can fail. */
export const CATEGORY_LABELS = {
  http_300: "Redirected",
  http_400: "Refused",
  http_500: "Receiver error",
  gone: "Receiver gone",
  mail_deferred: "Mail put off",
  mail_refused: "Mail refused",
  broker_refused: "Broker refused",
  network_error: "Network error",
  egress_denied: "Address not allowed",
  secret_unavailable: "Secret missing",
  expired: "Expired",
  overflow: "Backlog full",
  stopped: "Emergency stop",
  target_removed: "Target removed",
  target_disabled: "Target switched off",
  render_failed: "Could not be written",
};
export type Category = keyof typeof CATEGORY_LABELS;
export const CATEGORIES = Object.keys(CATEGORY_LABELS) as Category[];

/** A delivery's key: its event, and its place among that event's deliveries. */
export interface DeliveryKey {
  event_seq: number;
  slot: number;
}

export function deliveryId({ event_seq, slot }: DeliveryKey): string {
  return `${event_seq}-${slot}`;
}

export function parseDeliveryId(id: string): DeliveryKey | null {
  const match = /^(\d{1,15})-(\d{1,9})$/.exec(id);
  return match && { event_seq: Number(match[1]), slot: Number(match[2]) };
}

/** Why a delivery to a person waits although its receiver works. */
export const HOLD_WORDS = {
  mute: "It is muted. What is still open when the mute ends is told then.",
  delay: "It is told only if it is still open and unacknowledged after the target's delay.",
  quiet_hours: "It is in quiet hours. All but urgent messages wait, and then go as one digest.",
  repeat: "Repeats wait for the end of their window, and then go as one message.",
  budget: "Messages past the budget wait, and then go as one digest.",
};
export type HoldReason = keyof typeof HOLD_WORDS;
export const HOLD_REASONS = Object.keys(HOLD_WORDS) as HoldReason[];

/** Why no message needed a delivery. It is then `discarded`, with one of these as its `error_code` and no category. */
export const UNNEEDED_WORDS = {
  outdated: "Newer news of the same problem had come.",
  already_told: "The target had told this already.",
  acknowledged: "Someone had acknowledged the problem.",
  problem_closed: "The problem was over before this was sent.",
  never_told: "The target had not told of the problem that this is about.",
  muted: "It was muted.",
  not_lasting: "A target with a delay is told only of problems that last.",
} as const;
export type Unneeded = keyof typeof UNNEEDED_WORDS;

/** One entry of a delivery's `history`. To keep history small, a member that does not apply is absent. */
export interface StoredAttempt {
  /** The number that the receiver was told. */
  attempt: number;
  /** When it began, in epoch milliseconds. */
  at: number;
  latency_ms: number;
  status?: number;
  category?: Category;
  error_code?: string;
  /** It failed, and does not count toward `max_attempts`: a probe, or a priority event on a lane that waits. */
  free?: true;
  /** How many free attempts in a row ended the same way; the entry is the last of them. */
  repeated?: number;
  /** What shaping did to the body, or whom a mail did not reach. */
  note?: string;
  /** Who has a mail that others still wait for. */
  reached?: { mail: string; recipients: string[] };
  /** The summary that the request carried, and how many deliveries were in it. */
  summary?: { id: string; count: number };
}
