import type { Category } from "@/lib/events/delivery";
import { failureOf, type OutboundCode } from "./error-codes";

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

/** What the database keeps of a failure. */
export interface StoredFailure {
  category: Category;
  error_code?: string | null;
  status?: number | null;
}

export type Words = readonly [cause: string, nextStep: string];

/** The outcome of an attempt that got no answer. */
export function unanswered(error_code: OutboundCode): Outcome {
  const category = failureOf(error_code);
  const allowed = category !== "egress_denied";
  return { delivered: false, category, error_code, retry: allowed, countsForBreaker: allowed };
}
