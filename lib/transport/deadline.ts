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

/**
 * Runs `work` once for all who ask the same while it runs. A name's lookup or a file call holds one of libuv's threads
 * and cannot be cancelled, so a slow one must not take more than one. `cli/launch.cjs` sees to it that there are many.
 */
export function shared<Args extends string[], T>(work: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
  const running = new Map<string, Promise<T>>();
  return (...args) => {
    const key = args.join("\0");
    const answer = running.get(key) ?? work(...args).finally(() => running.delete(key));
    running.set(key, answer);
    return answer;
  };
}
