import { type OutboundCode, OutboundError } from "./error-codes";

/** A longer delay overflows, and the timer fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export function startDeadline(ms: number, expire: () => void): NodeJS.Timeout {
  return setTimeout(expire, Math.min(Math.max(Math.ceil(ms), 1), MAX_TIMER_MS));
}

/** Stops waiting for work that is shared with others, and so cannot be cancelled. */
export function withinTime<T>(work: Promise<T>, ms: number, code: OutboundCode): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = startDeadline(ms, () => reject(new OutboundError(code)));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
