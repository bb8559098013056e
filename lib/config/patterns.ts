/** What a target wants. Where both lists match a type, the narrower pattern decides. */
export interface EventChoice {
  events: string[];
  events_excluded: string[];
}

/** Whether `pattern` matches everything that `other`, a type or a pattern, does. `*` leaves out Tierhook's own. */
export function covers(pattern: string, other: string): boolean {
  if (pattern === "*") return !other.startsWith("tierhook.");
  return pattern.endsWith(".*") ? other.startsWith(pattern.slice(0, -1)) : pattern === other;
}

export function wants({ events, events_excluded }: EventChoice, type: string): boolean {
  const exclusions = events_excluded.filter((excluded) => covers(excluded, type));
  return events.some((pattern) => covers(pattern, type) && exclusions.every((wider) => covers(wider, pattern)));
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
  return { events, events_excluded: [...excluded].filter((pattern) => events.some((wider) => covers(wider, pattern))) };
}

function uncovered(patterns: string[], by: string[]): string[] {
  return patterns.filter((pattern) => !by.some((wider) => covers(wider, pattern)));
}
