import { type Logger, pino } from "pino";

export type { Logger };

export function createLogger(level: string, name: string): Logger {
  return pino({ level, name });
}
