import { isatty } from "node:tty";
import { type DestinationStream, destination, type Logger, pino, stdTimeFunctions } from "pino";
import pretty from "pino-pretty";
import type { Settings } from "./settings";

export type { Logger };

/** A shorter text turns up in ordinary words, and hiding it there would show what it is. */
const SHORTEST_SECRET = 6;
const MOST_CAUSES = 3;
const STDOUT = 1;

const secrets = new Set<string>();

/** From now on, no logger of this process writes any of these. */
export function scrubFromLogs(found: Iterable<string>): void {
  for (const secret of found) if (secret.length >= SHORTEST_SECRET) secrets.add(secret);
}

export function scrubSettings(settings: Settings): void {
  const named = Object.entries(settings).filter(([name]) => /_(KEY|PASSWORD|TOKEN|SECRET)$/.test(name));
  const urls = [settings.DATABASE_URL, settings.TIERHOOK_PROXY, settings.TIERHOOK_HEARTBEAT_URL].flatMap(
    (url) => url && [url, URL.parse(url)?.password],
  );
  const values = [...urls, ...named.map(([, value]) => value)];
  scrubFromLogs(values.filter((value) => typeof value === "string"));
}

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
        // Value by value, so that the line stays JSON whatever a secret holds.
        streamWrite: (line) => (secrets.size === 0 ? line : `${JSON.stringify(JSON.parse(line, scrubValue))}\n`),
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

function scrubValue(_key: string, value: unknown): unknown {
  return typeof value === "string" ? scrub(value) : value;
}

function scrub(text: string): string {
  // The longest first: one secret may hold another.
  const present = [...secrets].filter((secret) => text.includes(secret)).sort((a, b) => b.length - a.length);
  return present.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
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
