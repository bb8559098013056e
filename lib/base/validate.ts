// Says in plain words what is wrong with someone's input.
import { closest, distance } from "fastest-levenshtein";
import { type JSONVisitor, type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import type { z } from "zod";
import { formatDuration } from "./counts";
import { type FieldError, invalid, TierhookError } from "./errors";

/** Parses `input`, or refuses with every reason and its path. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { error: plainWords });
  if (result.success) return result.data;
  throw invalid(result.error.issues.map(fieldErrorOf));
}

/** By edit distance alone, "timeout" and "timeot" would be nearer to "name" than to "timeout_seconds". */
export function nearest(word: string, known: string[]): string {
  const typed = word.slice(0, 100).toLowerCase();
  const longer = known.filter((candidate) => candidate.includes(typed));
  // A short word is one slip from too many others.
  const isSlip = (part: string): boolean => typed.length > 4 && distance(typed, part) <= 1;
  const slipped = known.filter((candidate) => [candidate, ...candidate.split(/[._]/)].some(isSlip));
  return closest(typed, [longer, slipped].find((some) => some.length > 0) ?? known);
}

export function unknownField(key: string, known: string[]): string {
  return known.length > 0 ? `Unknown field. Did you mean "${nearest(key, known)}"?` : "Unknown field. Leave it out.";
}

const TYPE_WORDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

/** A limit with its unit. A length of time may have been typed in days or in seconds, so it is given both ways. */
function limitOf({ origin, path }: z.core.$ZodRawIssue, limit: number | bigint): string {
  if (!/(^|_)seconds$/.test(String(path?.at(-1)))) {
    return `${limit}${{ string: " characters", array: " entries" }[String(origin)] ?? ""}`;
  }
  return limit < 60 ? `${limit} s` : `${formatDuration(Number(limit))} (${limit} s)`;
}

/** Zod's messages, as advice. None of these repeats the value, which may be a secret. */
export function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined
        ? "This is required. Set it."
        : `Use ${TYPE_WORDS[issue.expected] ?? issue.expected}.`;
    case "invalid_value":
      return `Use one of: ${issue.values.join(", ")}.`;
    case "too_small":
      if (issue.input === "") return "Fill this in, or leave it out.";
      return `Use ${issue.inclusive === false ? "more than" : "at least"} ${limitOf(issue, issue.minimum)}.`;
    case "too_big":
      return `Use at most ${limitOf(issue, issue.maximum)}.`;
    case "invalid_key":
      return "Use a name of 1 to 256 characters, on one line.";
    case "unrecognized_keys":
      return unknownField(issue.keys[0] ?? "", Object.keys((issue.inst as z.ZodObject).shape));
    default:
      return undefined;
  }
}

/** An unknown field is an error at its own path. */
export function fieldErrorOf(issue: z.core.$ZodIssue): FieldError {
  const unknown = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  return { path: [...issue.path, ...unknown].join(".").slice(0, 400), message: issue.message };
}

/** What jsonc-parser's `onError` reports, in words: "comma expected at line 2, column 5". It never quotes the text. */
export function jsonMistake(code: ParseErrorCode, line: number, column: number): string {
  const what = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
  return `${what.toLowerCase()} at line ${line + 1}, column ${column + 1}`;
}

/** Blank text is no value. `subject` is what a refusal calls it, such as "The body". */
export function parseJson(text: string, subject: string): unknown {
  try {
    return text.trim() === "" ? undefined : JSON.parse(text);
  } catch {
    // JSON.parse's own message quotes the text, which may hold a secret.
    throw new TierhookError("malformed_body", `${subject} is not valid JSON: ${firstJsonMistake(text)}.`);
  }
}

/** Undefined for valid JSON. */
export function firstJsonMistake(text: string): string | undefined {
  const onError: JSONVisitor["onError"] = (code, _offset, _length, line, column) => {
    throw new SyntaxError(jsonMistake(code, line, column));
  };
  try {
    visit(text, { onError }, { disallowComments: true });
    return undefined;
  } catch (error) {
    // Otherwise the stack ran out before a mistake was found.
    return error instanceof SyntaxError ? error.message : "it is nested too deeply";
  }
}
