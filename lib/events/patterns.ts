/** The one pattern that covers every type, a source's and Tierhook's own included. */
export const EVERYTHING = "**";

/** What a target wants. Where both lists match a type, it is wanted only through a narrower pattern. */
export interface EventChoice {
  events: string[];
  events_excluded: string[];
}

/**
 * Whether `pattern` matches everything that `other`, a type or a pattern, does. A `*` stands for any text, dots too.
 * Only `**` and a pattern that begins with `tierhook` match Tierhook's own events.
 */
export function covers(pattern: string, other: string): boolean {
  if (pattern === EVERYTHING || other === EVERYTHING) return pattern === EVERYTHING;
  if (other.startsWith("tierhook.") && !pattern.startsWith("tierhook")) return false;
  const [head = "", ...parts] = pattern.split("*");
  const tail = parts.pop();
  if (tail === undefined) return pattern === other;
  if (!other.startsWith(head)) return false;
  let position = head.length;
  for (const part of parts) {
    const found = other.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return other.slice(position).endsWith(tail);
}

/** Whether some type matches both, as `sync.failed` does `sync.*` and `*.failed`. */
export function overlaps(one: string, other: string): boolean {
  const [first, second] = [one.split("*"), other.split("*")];
  if (covers(one, other) || covers(other, one)) return true;
  if (first.length === 1 || second.length === 1) return false;
  const longer = (a = "", b = ""): string => (a.length > b.length ? a : b);
  const inner = [...first.slice(1, -1), ...second.slice(1, -1)];
  const both = [longer(first[0], second[0]), ...inner, longer(first.at(-1), second.at(-1))].join("*");
  return covers(one, both) && covers(other, both);
}

/** What comes before a type's first dot. For a source's event, that is the source's name. */
export function prefixOf(type: string): string {
  return type.slice(0, Math.max(type.indexOf("."), 0));
}

/** Whether all of the patterns are for this source. */
export function areOnlyFor(name: string, patterns: string[]): boolean {
  return patterns.every((pattern) => prefixOf(pattern) === name);
}

/** As `covers`, but a source's events are reached only by `**` and by a pattern that begins with its name and a dot. */
export function reaches(pattern: string, type: string, ofSource: boolean): boolean {
  return (!ofSource || pattern === EVERYTHING || prefixOf(pattern) === prefixOf(type)) && covers(pattern, type);
}

/** An exclusion needs no source's name: `*.failed` takes away whatever failed. */
export function wants({ events, events_excluded }: EventChoice, type: string, ofSource = false): boolean {
  const exclusions = events_excluded.filter((excluded) => covers(excluded, type));
  return events.some(
    (pattern) => reaches(pattern, type, ofSource) && exclusions.every((wider) => covers(wider, pattern)),
  );
}

export function withEvents(choice: EventChoice, added: string[]): EventChoice {
  return {
    events: [...new Set([...choice.events, ...added])],
    events_excluded: uncovered(choice.events_excluded, added),
  };
}

export function withoutEvents(choice: EventChoice, removed: string[]): EventChoice {
  const events = uncovered(choice.events, removed);
  const excluded = new Set([...uncovered(choice.events_excluded, removed), ...removed]);
  return {
    events,
    events_excluded: [...excluded].filter((pattern) =>
      events.some((wanted) => overlaps(wanted, pattern) && !covers(pattern, wanted)),
    ),
  };
}

function uncovered(patterns: string[], by: string[]): string[] {
  return patterns.filter((pattern) => !by.some((wider) => covers(wider, pattern)));
}
