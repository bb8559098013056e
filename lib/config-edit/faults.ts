import type { z } from "zod";
import type { FieldError } from "@/lib/base/errors";
import { isTable } from "@/lib/base/text";
import { fieldErrorOf, plainWords, unknownField } from "@/lib/base/validate";
import type { Scope } from "@/lib/events/scope";

/** One reason to refuse a change. */
export interface EditFault {
  scope: Scope;
  /** The target it is about. */
  name?: string;
  /** That target's position in the scope's block, if it has an entry there. */
  index?: number;
  /** Dotted. Within the entry if there is one, else within the block. */
  field: string;
  message: string;
  /** The same, for someone who changed a higher level. */
  fromAbove?: string;
}

/** More than anyone reads, and few enough that a hostile body is refused quickly. */
export const MOST_FAULTS = 500;
const MOST_UNKNOWN_KEYS = 20;

export function dotted(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(".");
}

export function sentenceOf({ scope, name, index, field, message }: EditFault): string {
  const target = name ? `target "${name}"` : index !== undefined && `target number ${index + 1}`;
  const place = [`At ${scope}`, target, field].filter(Boolean).join(", ");
  return `${place}: ${message}`;
}

/**
 * Parses a table member by member, so that one bad member hides no other's errors. A bad member is left out of
 * the result, and so is `null`, which means absent. `misplaced` says what to do about a field that belongs elsewhere.
 */
export function parseMembers<Schema extends z.ZodObject>(
  schema: Schema,
  input: unknown,
  misplaced: (key: string) => string | undefined = () => undefined,
): { value: Partial<z.output<Schema>>; errors: FieldError[] } {
  if (!isTable(input)) return { value: {}, errors: [{ path: "", message: "Write an object of fields here." }] };
  const value: Record<string, unknown> = {};
  const known = Object.keys(schema.shape);
  const errors = Object.keys(input)
    .filter((key) => !known.includes(key))
    .slice(0, MOST_UNKNOWN_KEYS)
    .map((key) => ({ path: key.slice(0, 100), message: misplaced(key) ?? unknownField(key, known) }));

  for (const [key, member] of Object.entries<z.ZodType>(schema.shape)) {
    const given = input[key] ?? undefined;
    if (given === undefined && member.def.type === "optional") continue;
    // The words for a limit depend on the member's name.
    const result = member.safeParse(given, {
      error: (issue) => plainWords({ ...issue, path: [key, ...(issue.path ?? [])] }),
    });
    if (result.success) value[key] = result.data;
    else errors.push(...under(key, result.error.issues.slice(0, MOST_FAULTS).map(fieldErrorOf)));
  }
  return { value: value as Partial<z.output<Schema>>, errors };
}

export function under(prefix: string, errors: FieldError[]): FieldError[] {
  return errors.map(({ path, message }) => ({ path: dotted(prefix, path), message }));
}
