import type { Category, Explanation } from "@/lib/events/delivery";
import type { RenderErrorCode } from "@/lib/payload/render-error";
import { ERROR_CODES } from "./error-codes";

type Words = readonly [cause: string, nextStep: string];

const BY_CATEGORY: Record<Category, Words> = {
  http_300: ["The receiver answered with a redirect", "Redirects are not followed. Give the target the final URL."],
  http_400: ["The receiver refused the request", "Look in the receiver's log for its reason."],
  http_500: ["The receiver failed on the request", "Look in the receiver's log for the error."],
  gone: ["The receiver says that this URL is gone for good", "Give the target a new URL, or remove it."],
  network_error: ["The receiver could not be reached", "Check that it is running, then send a test."],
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

const REJECTED: Words = ["The receiver did not accept the body", "Check that it expects this target's format."];
const BEHIND_PROXY = "Check that the service behind it is running.";

const BY_STATUS: Record<number, Words> = {
  400: REJECTED,
  401: ["The receiver did not accept the credentials", "Check the target's authentication and signing secret."],
  403: ["The receiver denied access", "Check what the target's credentials are allowed to do."],
  404: ["The receiver has nothing at this path", "Check the path in the target's URL."],
  405: ["The receiver does not take a POST at this path", "Check the path in the target's URL."],
  408: ["The receiver gave up waiting for the request", "Check the network between the worker and the receiver."],
  413: ["The body was too large for the receiver", "Lower max_files_per_event, or raise the receiver's limit."],
  415: ["The receiver does not take this content type", "Check that it expects this target's format."],
  422: REJECTED,
  429: ["The receiver is getting too many requests", "Give this target a rate limit."],
  502: ["The receiver's proxy got no valid answer", BEHIND_PROXY],
  503: ["The receiver is unavailable", "Check whether it is starting, overloaded or in maintenance."],
  504: ["The receiver's proxy got no answer in time", BEHIND_PROXY],
};

const BY_RENDER_CODE: Record<RenderErrorCode, Words> = {
  template_failed: ["The template failed on this event", "Preview the template with this event, and mend it."],
  template_limit: ["The template took too long or made too large a body", "Make it loop over less."],
  template_not_json: ["The template did not make valid JSON", "Preview the template with this event, and mend it."],
  format_url: ["The URL does not suit the target's format", "Open the target and save it to see why."],
};

export interface Failure {
  category: Category;
  error_code?: string | null;
  status?: number | null;
}

/** A failure as a sentence, with what to do about it. */
export function explainFailure({ category, error_code, status }: Failure): Explanation {
  const outbound = lookUp<Explanation>(ERROR_CODES, error_code);
  switch (category) {
    case "network_error":
    case "egress_denied":
    case "secret_unavailable":
      return outbound ?? sentence(BY_CATEGORY[category]);
    case "http_300":
    case "http_400":
    case "http_500":
    case "gone":
      return sentence(BY_STATUS[status ?? 0] ?? BY_CATEGORY[category], status);
    case "render_failed":
      return sentence(lookUp(BY_RENDER_CODE, error_code) ?? BY_CATEGORY[category]);
    case "expired": {
      const { cause, next_step } = sentence(BY_CATEGORY.expired);
      const last = outbound?.cause ?? (status && `The last answer was HTTP ${status}.`);
      return { cause: last ? `${cause} ${last}` : cause, next_step };
    }
    default:
      return sentence(BY_CATEGORY[category]);
  }
}

function lookUp<Value>(table: Record<string, Value>, code: string | null | undefined): Value | undefined {
  return code ? table[code] : undefined;
}

function sentence([cause, next_step]: Words, status?: number | null): Explanation {
  return { cause: status ? `${cause} (HTTP ${status}).` : `${cause}.`, next_step };
}
