import { createLogger, type Logger, logUncaught, scrubSettings } from "@/lib/base/log";
import type { Settings } from "@/lib/base/settings";

/** The logger of a long-running process, which also takes its uncaught errors. */
export function processLogger(settings: Settings, name: string): Logger {
  const log = createLogger(settings.TIERHOOK_LOG_LEVEL, name);
  scrubSettings(settings);
  logUncaught(log);
  return log;
}
