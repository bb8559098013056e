import type { Category, Explanation } from "@/lib/events/delivery";
import type { RenderErrorCode } from "@/lib/payload/render-error";
import { ERROR_CODES } from "./error-codes";
import { TRANSPORTS } from "./list";
import type { StoredFailure, Words } from "./outcome";

/** A receiver's answer is explained by its transport, where that knows the answer's code. */
const BY_CATEGORY: Partial<Record<Category, Words>> = {
  network_error: ["The receiver could not be reached", "Check that it is running, then send a test."],
  mail_deferred: ["The mail server put the mail off", "If it lasts, look in its log."],
  mail_refused: ["The mail server refused the mail", "Look in its log for the reason."],
  broker_refused: ["The broker refused the message", "Look in its log for the reason."],
  egress_denied: ["The egress rules do not allow this address", "Change the target's URL, or the rules."],
  secret_unavailable: ["A secret could not be read", "Set its variable or key file where the worker runs."],
  expired: ["It waited longer than the target's maximum age", "Replay it, or raise max_age_seconds."],
  overflow: ["The target's backlog was full", "Replay it, and raise max_backlog to keep more waiting."],
  stopped: ["An emergency stop held it back", "Lift the stop, then replay it."],
  target_removed: ["Its target was removed", "Add the target again and replay it, or discard it."],
  target_disabled: [
    "Its target was switched off, or no longer wants this event",
    "Switch the target on for this event and replay it, or discard it.",
  ],
  render_failed: ["The request's body could not be made", "Mend the target's format or template, then replay it."],
};

const BY_RENDER_CODE: Record<RenderErrorCode, Words> = {
  template_failed: ["The template failed on this event", "Preview the template with this event, and mend it."],
  template_limit: ["The template took too long or made too much text", "Make it loop over less."],
  template_not_json: ["The template did not make valid JSON", "Preview the template with this event, and mend it."],
  format_url: ["The URL does not suit the target's format", "Open the target and save it to see why."],
};

const UNKNOWN: Words = ["The attempt failed", "Send a test to see why."];

/** A failure as a sentence, with what to do about it. */
export function explainFailure(failure: StoredFailure): Explanation {
  const { category, error_code, status } = failure;
  const general = sentence(BY_CATEGORY[category] ?? UNKNOWN);
  const unanswered = lookUp<Explanation>(ERROR_CODES, error_code);
  switch (category) {
    case "network_error":
    case "egress_denied":
    case "secret_unavailable":
      return unanswered ?? general;
    case "render_failed": {
      const words = lookUp(BY_RENDER_CODE, error_code);
      return words ? sentence(words) : general;
    }
    case "expired": {
      const last = (unanswered ?? explainAnswer(failure))?.cause ?? (status && `The last answer was HTTP ${status}.`);
      return last ? { ...general, cause: `${general.cause} ${last}` } : general;
    }
    default:
      return explainAnswer(failure) ?? general;
  }
}

function explainAnswer(failure: StoredFailure): Explanation | undefined {
  return Object.values(TRANSPORTS).flatMap((transport) => transport.explain(failure) ?? [])[0];
}

function lookUp<Value>(table: Record<string, Value>, code: string | null | undefined): Value | undefined {
  return code ? table[code] : undefined;
}

function sentence([cause, next_step]: Words): Explanation {
  return { cause: `${cause}.`, next_step };
}
