import { stripVTControlCharacters } from "node:util";
import { TierhookError } from "@/lib/errors";

/** Says why a command failed, without a stack, and ends the process. */
export function exitWith(error: unknown): never {
  const fields = (error instanceof TierhookError && error.details.errors) || [];
  const lines = fields.length > 1 ? fields.map(({ path, message }) => `${path}: ${message}`) : [reasonOf(error)];
  console.error(stripVTControlCharacters(`error: ${lines.join("\n       ")}`));
  process.exit(1);
}

export function reasonOf(error: unknown): string {
  // A connection that failed on several addresses has a code and no message.
  const { message, code } = error as NodeJS.ErrnoException;
  return message || code || String(error);
}
