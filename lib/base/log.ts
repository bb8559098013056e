import { isatty } from "node:tty";
import { type DestinationStream, destination, type Logger, pino, stdTimeFunctions } from "pino";
import pretty from "pino-pretty";
import { scrub, scrubLine } from "./scrub";

export type { Logger };

const MOST_CAUSES = 3;
const STDOUT = 1;

/** JSON lines, or readable ones on a terminal. Log an error as `{ err }`. */
export function createLogger(level: string, name: string, stream = standardOutput()): Logger {
  return pino(
    {
      level,
      name,
      base: { pid: process.pid },
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
      hooks: {
        logMethod(args, write) {
          // Given no message, pino would take the error's own.
          if (typeof args[0] === "object" && args[1] === undefined) write.call(this, args[0], "");
          else write.apply(this, args);
        },
        streamWrite: scrubLine,
      },
    },
    stream,
  );
}

/** Node would print the error with every property it has. */
export function logUncaught(log: Logger): void {
  process.on("uncaughtException", (err, origin) => {
    log.fatal({ err, origin }, "stopping after an unexpected error");
    process.exit(1);
  });
}

/** Synchronous, so that the last line before an exit is not lost. */
function standardOutput(): DestinationStream {
  if (!isatty(STDOUT)) return destination({ dest: STDOUT, sync: true });
  return pretty({ sync: true, singleLine: true, ignore: "pid", translateTime: "SYS:HH:MM:ss" });
}

/** Fixed fields only: other properties hold requests, rows and parameters. */
function describeError(error: unknown, depth = 0): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { code, originalCode, table, constraint, routine, meta } = error as Error & Record<string, unknown>;
  const cause = error.cause ?? (meta as { driverAdapterError?: unknown } | undefined)?.driverAdapterError;
  const sqlState = (error.cause as { originalCode?: unknown } | undefined)?.originalCode ?? originalCode;
  const fields = Object.entries({ code: code ?? sqlState, table, constraint, routine });
  const stack = error.stack ?? "";
  return {
    type: error.name === "error" ? "DatabaseError" : error.name,
    ...Object.fromEntries(fields.filter(([, value]) => typeof value === "string")),
    message: safeMessage(error),
    stack: stack
      .replace(error.message, "")
      .match(/^ +at .*/gm)
      ?.join("\n"),
    cause: cause instanceof Error && depth < MOST_CAUSES ? describeError(cause, depth + 1) : undefined,
  };
}

function safeMessage(error: Error): string | undefined {
  if (error.name === "TierhookError") return error.message;
  // Postgres, Prisma and parsers repeat the input they choked on.
  if ("severity" in error || /^(Prisma|DriverAdapter|Syntax|Toml|Zod)/.test(error.name)) return undefined;
  return scrub(error.message).replace(/\b[a-z][a-z+]*:\/\/\S+/gi, (url) => {
    const parsed = URL.parse(url);
    return parsed ? `${parsed.protocol}//${parsed.host}` : "[url]";
  });
}
