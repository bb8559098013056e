import type { Category } from "@/lib/events/delivery";
import type { Explanation } from "@/lib/events/schemas";
import { FORMATS } from "@/lib/payload/formats";
import type { RenderErrorCode } from "@/lib/payload/request";
import { WORDS_BY_CODE } from "./error-codes";
import { BROKER, MAIL, type Words } from "./failure-words";

/** What the database keeps of a failure. */
interface StoredFailure {
  category: Category;
  error_code?: string | null;
  status?: number | null;
}

/** For a failure whose code and status say no more. */
const BY_CATEGORY: Record<Category, Words> = {
  http_300: ["The receiver answered with a redirect", "Redirects are not followed. Give the target the final URL."],
  http_400: ["The receiver refused the request", "Look in the receiver's log for its reason."],
  http_500: ["The receiver failed on the request", "Look in the receiver's log for the error."],
  gone: ["The receiver says that this URL is gone for good", "Give the target a new URL, or remove it."],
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

const REJECTED: Words = ["The receiver did not accept the body", "Check that it expects this target's format."];
const BEHIND_PROXY = "Check that the service behind it is running.";

const BY_STATUS: Record<number, Words> = {
  400: REJECTED,
  401: ["The receiver did not accept the credentials", "Check the target's authentication and signing secret."],
  403: ["The receiver denied access", "Check what the target's credentials are allowed to do."],
  404: ["The receiver has nothing at this path", "Check the path in the target's URL."],
  405: ["The receiver does not take this method at this path", "Check the target's method, and the path in its URL."],
  408: ["The receiver gave up waiting for the request", "Check the network between the worker and the receiver."],
  413: ["The body was too large for the receiver", "Lower max_files_per_event, or raise the receiver's limit."],
  415: ["The receiver does not take this content type", "Check that it expects this target's format."],
  422: REJECTED,
  429: ["The receiver is getting too many requests", "Give this target a rate limit."],
  502: ["The receiver's proxy got no valid answer", BEHIND_PROXY],
  503: ["The receiver is unavailable", "Check whether it is starting, overloaded or in maintenance."],
  504: ["The receiver's proxy got no answer in time", BEHIND_PROXY],
};

const BY_RENDER_CODE: Record<string, Words> = {
  template_failed: ["The template failed on this event", "Preview the template with this event, and mend it."],
  template_limit: ["The template took too long or made too much text", "Make it loop over less."],
  template_not_json: ["The template did not make valid JSON", "Preview the template with this event, and mend it."],
  format_url: ["The URL does not suit the target's format", "Open the target and save it to see why."],
} satisfies Record<RenderErrorCode, Words>;

/** The answers that a format knows, by the code under which they are stored. */
const BY_SERVICE_CODE = new Map<string, Explanation>(
  Object.entries(FORMATS).flatMap(([format, { failures = {} }]) =>
    Object.entries(failures).map(([code, { cause, next_step }]) => [`${format}_${code}`, { cause, next_step }]),
  ),
);

const UNKNOWN: Words = ["The attempt failed", "Send a test to see why."];

/** A failure as a sentence, with what to do about it. */
export function explainFailure({ category, error_code, status }: StoredFailure): Explanation {
  const code = error_code ?? "";
  const general = BY_CATEGORY[category] ?? UNKNOWN;
  if (category.startsWith("http_") || category === "gone") {
    return BY_SERVICE_CODE.get(code) ?? sentence(BY_STATUS[status ?? 0] ?? general, "HTTP", status);
  }
  if (category === "render_failed") return sentence(BY_RENDER_CODE[code] ?? general);
  if (category === "expired") {
    const { cause, next_step } = sentence(general);
    const last = explainByCode(code, status)?.cause ?? (status && `The last answer was HTTP ${status}.`);
    return { cause: last ? `${cause} ${last}` : cause, next_step };
  }
  // A delivery that was stopped or crowded out still has the code of its last attempt.
  const isOfAttempt = !["stopped", "overflow", "target_removed", "target_disabled"].includes(category);
  return (isOfAttempt && explainByCode(code, status)) || sentence(general);
}

function explainByCode(code: string, status?: number | null): Explanation | undefined {
  const words: Words | undefined = Reflect.get(WORDS_BY_CODE, code);
  if (!words) return undefined;
  if (code in MAIL) return sentence(words, "SMTP", status);
  return code in BROKER ? sentence(words, "MQTT", status) : sentence(words);
}

function sentence([cause, next_step]: Words, protocol?: string, status?: number | null): Explanation {
  return { cause: status ? `${cause} (${protocol} ${status}).` : `${cause}.`, next_step };
}
