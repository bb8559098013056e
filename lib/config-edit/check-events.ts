import { distance } from "fastest-levenshtein";
import type { FieldError } from "@/lib/base/errors";
import { nearest } from "@/lib/base/validate";
import { type Configuration, isOfSource, knownPatterns, knownTypes } from "@/lib/config/configuration";
import { EVENT_LISTS, type Target } from "@/lib/config/fields";
import { reaches } from "@/lib/events/patterns";

/**
 * The names and patterns that match no known type. With `takesNewEvents`, as for a file that may be written for a newer
 * producer, such a name is only a warning, unless it looks like a typo. What is stored already is not judged again.
 */
export function checkEvents(
  configuration: Configuration,
  target: Target,
  stored: Target | undefined,
  takesNewEvents: boolean,
): { errors: FieldError[]; warnings: FieldError[] } {
  const known = knownPatterns(configuration);
  const accepted = new Set(EVENT_LISTS.flatMap((field) => stored?.[field] ?? []));
  const errors: FieldError[] = [];
  const warnings: FieldError[] = [];
  for (const field of EVENT_LISTS) {
    for (const [position, pattern] of (target[field] ?? []).entries()) {
      if (accepted.has(pattern) || known.has(pattern)) continue;
      // A sender's types are not known before it sends them.
      if (isOfSource(configuration, pattern) && !/[\s,A-Z]/.test(pattern)) continue;
      const needsName = (type: string): boolean => field !== "events_remove" && isOfSource(configuration, type);
      if ([...knownTypes(configuration)].some((type) => reaches(pattern, type, needsName(type)))) continue;
      const path = `${field}.${position}`;
      const meant = [...known].find((other) => isTypoOf(pattern, other));
      // A comma or a space means that a list was written as one name.
      if (takesNewEvents && !meant && !/[\s,?[]/.test(pattern)) {
        const own = known.has(`tierhook.${pattern}`) ? ` Tierhook's own is "tierhook.${pattern}".` : "";
        warnings.push({ path, message: `"${pattern}" matches no event that is known yet.${own}` });
        continue;
      }
      const hint = `Did you mean "${meant ?? nearest(pattern, [...known])}"? If it is a type of your own, add it to the event types.`;
      errors.push({ path, message: `"${pattern}" matches no known event. ${hint}` });
    }
  }
  return { errors, warnings };
}

/** Letter case aside: one character more, less or wrong, or two neighbours swapped. */
function isTypoOf(typed: string, known: string): boolean {
  const [one, other] = [typed.toLowerCase(), known.toLowerCase()];
  if (Math.abs(one.length - other.length) > 1) return false;
  const at = one.split("").findIndex((letter, index) => letter !== other[index]);
  const swapped = one.slice(0, at) + one.charAt(at + 1) + one.charAt(at) + one.slice(at + 2);
  return swapped === other || distance(one, other) <= 1;
}
