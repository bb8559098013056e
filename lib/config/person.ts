import type { FieldError } from "@/lib/base/errors";
import { EVERYTHING } from "@/lib/events/patterns";
import type { EventLevel } from "@/lib/events/wording";
import { FORMATS } from "@/lib/payload/formats";
import type { EffectiveTarget } from "./fields";

// What sets a person's target apart from a program's: its defaults, and that it can hold messages back.

type Holding = Pick<EffectiveTarget, "format" | "ordered">;

const WINDOW_SECONDS = 300;

/** The fields that hold messages back, which not every target can follow. */
export const HOLDING_FIELDS = ["collapse_seconds", "quiet_hours", "remind_seconds", "delay_seconds"] as const;
type HoldingField = (typeof HOLDING_FIELDS)[number];

/** A person's target is told how problems stand. Any other gets each event. */
export function isForPerson({ format, ordered }: Holding): boolean {
  return FORMATS[format].sends === "message" && !ordered;
}

/** The default of `min_level`: a person who hears of every type hears only what goes wrong. */
export function usualMinLevel(target: Holding & { events: string[] }): EventLevel {
  return isForPerson(target) && target.events.includes(EVERYTHING) ? "problem" : "quiet";
}

/** The default of `collapse_seconds`. */
export function usualCollapseSeconds(target: Holding): number {
  return isForPerson(target) ? WINDOW_SECONDS : 0;
}

/** Why the target cannot follow the field. A template can collapse and keep quiet hours, but knows of no problems. */
export function whyCannotHold({ format, ordered }: Holding, field: HoldingField = "quiet_hours"): string | undefined {
  const { sends } = FORMATS[format];
  if (sends === "events") return `The format "${format}" sends every event as it is.`;
  if (ordered) return "Under strict order, no message can pass one that is held.";
  const needsPerson = field === "remind_seconds" || field === "delay_seconds";
  return needsPerson && sends !== "message" ? "Only a format for people keeps track of problems." : undefined;
}

export function holdingProblems(target: EffectiveTarget): FieldError[] {
  return HOLDING_FIELDS.flatMap((path) => {
    const why = target[path] && whyCannotHold(target, path);
    const remedy = path === "quiet_hours" ? "Remove the quiet hours." : "Set this to 0.";
    return why ? [{ path, message: `${why} ${remedy}` }] : [];
  });
}
