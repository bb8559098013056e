import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import type { Logger } from "@/lib/base/log";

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
