import type { EffectiveTarget } from "@/lib/config/fields";
import type { Category } from "@/lib/events/delivery";
import { categoryOfCode, classifyError, OutboundError } from "./error-codes";
import { PAYLOAD_REFUSALS } from "./failure-words";

/** How an attempt ended, in terms that hold for every transport. `status` is the receiver's own number for its answer. */
export type Outcome = Delivered | Undelivered;

interface Delivered {
  delivered: true;
  /** Only HTTP has one. */
  status?: number;
  /** The recipients that a mail server refused, while it took the mail for the others. */
  refused?: string[];
  /** For the delivery's history. */
  note?: string;
}

/** Who has a mail that others still wait for. The next attempt leaves them out, unless it carries another mail. */
export interface Reached {
  /** The `id` of the request's `mail`. */
  mail: string;
  recipients: string[];
}

interface Undelivered {
  delivered: false;
  category: Category;
  status?: number;
  error_code?: string;
  retry: boolean;
  /** False when the fault lies with this payload or with our own rules, and says nothing of the receiver. */
  countsForBreaker: boolean;
  /** The receiver works, and would not take this one payload. */
  payloadRefused?: boolean;
  /** When the receiver asked for the next attempt, in epoch milliseconds, at most `retry_max_seconds` away. */
  retryAfter?: number;
  /** To be given to the next attempt. */
  reached?: Reached;
  /** For the delivery's history. */
  note?: string;
}

/** The outcome of an attempt that got no answer, or that a mail server or a broker said no to. */
export function outcomeOfError(error: unknown, { retry_on }: Pick<EffectiveTarget, "retry_on">): Undelivered {
  const error_code = classifyError(error);
  const category = categoryOfCode(error_code);
  if (category !== "mail_refused" && category !== "broker_refused") {
    const allowed = category !== "egress_denied";
    return { delivered: false, category, error_code, retry: allowed, countsForBreaker: allowed };
  }
  const status = error instanceof OutboundError ? error.status : undefined;
  const isTransientReply = category === "mail_refused" && status !== undefined && status < 500;
  const isDeferred = isTransientReply || error_code === "mail_recipient_deferred";
  const payloadRefused = PAYLOAD_REFUSALS.includes(error_code);
  return {
    delivered: false,
    category: isDeferred ? "mail_deferred" : category,
    status,
    error_code,
    retry: isDeferred || error_code === "mqtt_unavailable" || retry_on === "any",
    countsForBreaker: !payloadRefused,
    payloadRefused,
  };
}
