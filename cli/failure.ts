import { printable } from "@/lib/base/encoding";
import { TierhookError } from "@/lib/base/errors";

export const EXIT = { failed: 1, usage: 2, attention: 3 } as const;

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "does not exist",
  EACCES: "is closed to this user",
  EISDIR: "is a folder",
};

/** Says why a command failed, without a stack, and ends the process. */
export function exitWith(error: unknown): never {
  const fields = (error instanceof TierhookError && error.details.errors) || [];
  // The reason quotes the first field's error, and counts the others.
  const others = fields.slice(1).map(({ path, message }) => (path ? `${path}: ${message}` : message));
  const lines = [...reasonOf(error).split("\n"), ...others];
  process.stderr.write(lines.map((line) => `error: ${printable(line)}\n`).join(""));
  process.exit(EXIT.failed);
}

export function reasonOf(error: unknown): string {
  const { message, code = "", path } = error as NodeJS.ErrnoException;
  if (path && FILE_PROBLEMS[code]) return `${path} ${FILE_PROBLEMS[code]}.`;
  if ("severity" in Object(error)) return `PostgreSQL says: ${message}`;
  // A connection that failed on several addresses has a code and no message.
  return message || code || String(error);
}
