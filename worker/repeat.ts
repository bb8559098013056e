import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import type { Logger } from "@/lib/base/log";

/** Work that runs at an interval and on demand, never twice at once. */
export interface Repeater {
  /** Runs it now, or straight after the run that is under way. */
  now(): void;
  stop(): Promise<void>;
}

/** `work` returns true when there is more to do at once. */
export function repeat(intervalMs: number, work: () => Promise<unknown>, onError: (error: unknown) => void): Repeater {
  let timer: NodeJS.Timeout | undefined;
  let running: Promise<void> | undefined;
  let again = false;
  let stopped = false;

  async function run(): Promise<void> {
    do {
      again = false;
      if ((await work().catch(onError)) === true) again = true;
    } while (again && !stopped);
    running = undefined;
    if (!stopped) timer = setTimeout(now, intervalMs);
  }

  function now(): void {
    clearTimeout(timer);
    if (running) again = true;
    else if (!stopped) running = run();
  }

  now();
  return {
    now,
    async stop() {
      stopped = true;
      clearTimeout(timer);
      await running;
    },
  };
}

const QUIET_MS = 30_000;

/** Logs failures that the worker rides out. In an outage every statement fails, and one line says it. */
export function failureLogger(log: Logger): (error: unknown) => void {
  const quietUntil = { away: 0, other: 0 };
  return (error) => {
    const kind = isDatabaseUnavailable(error) ? "away" : "other";
    if (performance.now() < quietUntil[kind]) return;
    quietUntil[kind] = performance.now() + QUIET_MS;
    if (kind === "away") log.warn({ err: error }, "the database is not available; sending waits for it");
    else log.error({ err: error }, "a step failed, and will be repeated");
  };
}
