/** What a service answered. A format may look at it; nothing of it but the status is ever stored, logged or shown. */
export interface ServiceAnswer {
  /** Where the request went. */
  url: string;
  status: number;
  /** By names in lower case. */
  headers: Record<string, string>;
  text: string;
  /** The body's members, if it is a JSON object. */
  json: Record<string, unknown>;
  /** Epoch milliseconds. */
  now: number;
}

/** An answer that says what is wrong, in Tierhook's own words. It may have any status, also a 2xx. */
export interface Failure {
  is(answer: ServiceAnswer): boolean;
  cause: string;
  next_step: string;
  /** Without it, the status and the target's `retry_on` decide. */
  retry?: boolean;
  /** Keeps it from opening the breaker, whose probes would send the message again. */
  sparesBreaker?: true;
}

/** A number of seconds from an answer, if it is one. */
export function secondsIn(value: unknown): number | undefined {
  const seconds = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof seconds === "number" && seconds >= 0 ? seconds : undefined;
}
