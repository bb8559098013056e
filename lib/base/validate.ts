import type { z } from "zod";
import { invalid } from "./errors";
import { fieldErrorOf, plainWords } from "./plain-words";

/** Parses `input`, or refuses with every reason and its path. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { error: plainWords });
  if (result.success) return result.data;
  throw invalid(result.error.issues.map(fieldErrorOf));
}
