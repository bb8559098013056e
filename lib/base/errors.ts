const STATUS_OF = {
  malformed_body: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  body_stalled: 408,
  already_exists: 409,
  conflict: 409,
  managed: 409,
  stale: 412,
  too_large: 413,
  invalid: 422,
  too_many_requests: 429,
  internal: 500,
  database_unavailable: 503,
  disk_full: 503,
  busy: 503,
  secret_unavailable: 503,
  no_worker: 503,
  cannot_start: 503,
} as const;

export type ErrorCode = keyof typeof STATUS_OF;

export interface FieldError {
  /** Dotted, such as `targets.0.url`. */
  path: string;
  message: string;
}

/** A refusal whose message is written for the user and holds no secret, so any door may show it. */
export class TierhookError extends Error {
  override readonly name = "TierhookError";
  readonly status: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** Further members of the problem document. */
    readonly details: { errors?: FieldError[] } & Record<string, unknown> = {},
  ) {
    super(message);
    this.status = STATUS_OF[code];
  }
}

export function cannotStart(message: string): TierhookError {
  return new TierhookError("cannot_start", message);
}

export function invalid(errors: FieldError[]): TierhookError {
  const [first] = errors;
  const summary = first?.path ? `${first.path}: ${first.message}` : (first?.message ?? "Not valid.");
  const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : "";
  return new TierhookError("invalid", summary + more, { errors });
}

export function notFound(what: string): TierhookError {
  return new TierhookError("not_found", `There is no ${what}.`);
}

/** Whether a status is a proxy's way to say that the server behind it is away. Cloudflare has 520 and up for that. */
export function isGatewayFailure(status: number): boolean {
  return (status >= 502 && status <= 504) || status >= 520;
}

/** Words for an answer to a REST call that is not Tierhook's own. Its body is anyone's HTML, so it is never shown. */
export function explainProxyAnswer(status: number): string {
  const proxy = "A proxy in front of Tierhook";
  if (status === 413) return `${proxy} refused this as too large (413). Have it allow bodies of 8 MiB.`;
  if (status === 429) return `${proxy} limits how often it may be asked (429). Try again in a moment.`;
  if ([401, 403, 407].includes(status)) return `${proxy} refused this (${status}). It may want a sign-in of its own.`;
  if (isGatewayFailure(status)) return `${proxy} got no answer from it (${status}). Check that Tierhook is running.`;
  return `The answer (${status}) is not from Tierhook's API. Check the address, and any proxy in front.`;
}
