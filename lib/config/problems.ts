import { closest } from "fastest-levenshtein";
import type { z } from "zod";
import type { FieldError } from "@/lib/errors";
import type { Scope } from "./scope";
import { isTable } from "./text";

/** One reason to refuse a change. */
export interface Problem {
  scope: Scope;
  /** The target it is about. */
  name?: string;
  /** That target's position in the scope's block, if it has an entry there. */
  index?: number;
  /** Dotted. Within the entry if there is one, else within the block. */
  field: string;
  message: string;
}

/** More than anyone reads, and few enough that a hostile body is refused quickly. */
export const MOST_PROBLEMS = 500;
const MOST_UNKNOWN_KEYS = 20;

export function pathInBlock({ index, field }: Problem): string {
  return dotted(index === undefined ? "" : `targets.${index}`, field);
}

export function dotted(...parts: string[]): string {
  return parts.filter(Boolean).join(".");
}

export function sentenceOf({ scope, name, index, field, message }: Problem): string {
  const target = name ? `target "${name}"` : index !== undefined && `target number ${index + 1}`;
  const place = [`At ${scope}`, target, field].filter(Boolean).join(", ");
  return `${place}: ${message}`;
}

/** By edit distance alone, "timeout" would be nearer to "name" than to "timeout_seconds". */
export function nearest(word: string, known: string[]): string {
  const typed = word.slice(0, 100).toLowerCase();
  const longer = known.filter((candidate) => candidate.includes(typed));
  return closest(typed, longer.length > 0 ? longer : known);
}

/**
 * Parses a table member by member, so that one bad member hides no other's errors. A bad member is left out of
 * the result, and so is `null`, which means absent.
 */
export function parseMembers<Schema extends z.ZodObject>(
  schema: Schema,
  input: unknown,
): { value: Partial<z.output<Schema>>; errors: FieldError[] } {
  if (!isTable(input)) return { value: {}, errors: [{ path: "", message: "Write an object of fields here." }] };
  const value: Record<string, unknown> = {};
  const known = Object.keys(schema.shape);
  const errors = Object.keys(input)
    .filter((key) => !known.includes(key))
    .slice(0, MOST_UNKNOWN_KEYS)
    .map((key) => ({ path: key.slice(0, 100), message: `Unknown field. Did you mean "${nearest(key, known)}"?` }));

  for (const [key, member] of Object.entries<z.ZodType>(schema.shape)) {
    const given = input[key] ?? undefined;
    if (given === undefined && member.def.type === "optional") continue;
    const result = member.safeParse(given, { error: plainWords });
    if (result.success) value[key] = result.data;
    else errors.push(...result.error.issues.slice(0, MOST_PROBLEMS).map((issue) => errorOf(key, issue)));
  }
  return { value: value as Partial<z.output<Schema>>, errors };
}

function errorOf(key: string, issue: z.core.$ZodIssue): FieldError {
  const unknown = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  return { path: [key, ...issue.path, ...unknown].join(".").slice(0, 400), message: issue.message };
}

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

/** None of these repeats the value, which may be a secret. */
function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  const unit = { string: " characters", array: " entries" }[String(issue.origin)] ?? "";
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined
        ? "This is required. Set it."
        : `Use ${KINDS[issue.expected] ?? issue.expected}.`;
    case "invalid_value":
      return `Use one of: ${issue.values.join(", ")}.`;
    case "too_small":
      return issue.origin === "string" ? "Fill this in, or leave it out." : `Use at least ${issue.minimum}${unit}.`;
    case "too_big":
      return `Use at most ${issue.maximum}${unit}.`;
    case "invalid_key":
      return "Use a name of 1 to 256 characters, on one line.";
    case "unrecognized_keys": {
      const known = Object.keys((issue.inst as z.ZodObject).shape);
      return `Unknown field. Did you mean "${nearest(issue.keys[0] ?? "", known)}"?`;
    }
    default:
      return undefined;
  }
}

export function under(prefix: string, errors: FieldError[]): FieldError[] {
  return errors.map(({ path, message }) => ({ path: dotted(prefix, path), message }));
}
