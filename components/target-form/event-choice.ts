import type { TargetView } from "@/lib/config/fields";
import { editedChoice } from "@/lib/config/resolve";
import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import { covers, EVERYTHING, type EventChoice, overlaps, prefixOf } from "@/lib/events/patterns";
import type { EventLevel } from "@/lib/events/wording";

export type EventLists = Pick<TargetView, "events" | "events_add" | "events_remove">;

export const NO_EVENTS: EventChoice = { events: [], events_excluded: [] };
export const OWN_EVENTS = "tierhook.*";

/** What a new target for a program gets: every group that is neither high in volume nor Tierhook's own. */
export const EVERYDAY_EVENTS = [
  ...new Set(CATALOGUE.filter(({ high_volume, own }) => !high_volume && !own).map(({ type }) => groupOf(type))),
];

/** One of the answers to "What to hear" that needs no ticks. */
export interface ShortAnswer {
  label: string;
  hint: string;
  /** What a global target gets besides. */
  own?: string;
  events: string[];
  min_level?: EventLevel;
}

/** The first is what a new target starts with. */
export const SHORT_ANSWERS: Record<"person" | "program", [ShortAnswer, ShortAnswer]> = {
  person: [
    {
      label: "Whatever goes wrong",
      hint: "Every problem, whoever reports it, and its end.",
      own: "Also when a target, a watch, the backup or the disk fails.",
      events: [EVERYTHING],
      min_level: "problem",
    },
    {
      label: "Only what is urgent",
      hint: "Such as a critical alert or a blocked deletion. A failed job is not, unless you set its source to urgent.",
      events: [EVERYTHING],
      min_level: "urgent",
    },
  ],
  program: [
    {
      label: "The usual events",
      hint: "The sync daemon's, but none for single files, and none from sources.",
      events: EVERYDAY_EVENTS,
    },
    {
      label: "Everything",
      hint: "Every type, those of sources too.",
      own: "Also Tierhook's own.",
      events: [EVERYTHING],
    },
  ],
};

export function isAnswer({ events, min_level }: ShortAnswer, choice: EventChoice, level: unknown): boolean {
  const isSameList = choice.events.toSorted().join() === events.toSorted().join();
  return isSameList && choice.events_excluded.length === 0 && (min_level ?? level) === level;
}

/** The pattern of a type's first word; a type without a dot is its own group. */
export function groupOf(type: string): string {
  return type.replace(/\..*/, ".*");
}

/** Whether some event is of both patterns. A source's events are only of `**` and of patterns that begin with its name. */
export function touches(one: string, other: string, sources: string[]): boolean {
  if (one === EVERYTHING || other === EVERYTHING) return true;
  const [first, second] = [one, other].map(prefixOf) as [string, string];
  return overlaps(one, other) && (first === second || !(sources.includes(first) || sources.includes(second)));
}

/** Whether the choice has all that the pattern matches, types that are still to come included. */
export function hasWhole({ events, events_excluded }: EventChoice, pattern: string, sources: string[] = []): boolean {
  const exclusions = events_excluded.filter((excluded) => overlaps(excluded, pattern));
  return events.some(
    (wanted) =>
      touches(wanted, pattern, sources) &&
      covers(wanted, pattern) &&
      exclusions.every((wider) => covers(wider, wanted)),
  );
}

/** The lists after ticking or unticking a type or a pattern. They say no more than it takes. */
export function toggled(
  inherited: EventChoice,
  lists: EventLists,
  pattern: string,
  on: boolean,
  knownTypes: string[],
  sources: string[] = [],
): EventLists {
  const own = lists.events ? "events" : "events_add";
  const without = (list?: string[]) =>
    list?.filter((other) => !(covers(pattern, other) && touches(pattern, other, sources)));
  // Removal comes last within a level, so a wider removal has to be spelt out to let one type through.
  const removals = lists.events_remove?.flatMap((removed) =>
    on && removed !== pattern && covers(removed, pattern)
      ? knownTypes.filter((type) => covers(removed, type))
      : removed,
  );
  const next = {
    events: without(lists.events),
    events_add: without(lists.events_add),
    events_remove: without(removals),
  };
  const choice = editedChoice(inherited, next);
  if (on) return hasWhole(choice, pattern, sources) ? next : { ...next, [own]: [...(next[own] ?? []), pattern] };
  const remains = choice.events.some((wanted) => touches(wanted, pattern, sources));
  return remains ? { ...next, events_remove: [...(next.events_remove ?? []), pattern] } : next;
}
