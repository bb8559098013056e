import type { FieldError } from "@/lib/base/errors";
import { FORMATS } from "@/lib/payload/formats";
import type { EffectiveTarget } from "./fields";

// Which targets can hold messages back, and send them later as one.

type Holding = Pick<EffectiveTarget, "format" | "ordered">;

const WINDOW_SECONDS = 300;

/** A person's target is told how problems stand. Any other gets each event. */
export function isForPerson({ format, ordered }: Holding): boolean {
  return FORMATS[format].sends === "message" && !ordered;
}

/** The default of `collapse_seconds`. */
export function usualCollapseSeconds(target: Holding): number {
  return isForPerson(target) ? WINDOW_SECONDS : 0;
}

export function whyCannotHold({ format, ordered }: Holding): string | undefined {
  if (FORMATS[format].sends === "events") return `The format "${format}" sends every event as it is.`;
  return ordered ? "Under strict order, no message can pass one that is held." : undefined;
}

export function holdingProblems(target: EffectiveTarget): FieldError[] {
  const why = whyCannotHold(target);
  const problems: FieldError[] = [];
  if (why && target.collapse_seconds) problems.push({ path: "collapse_seconds", message: `${why} Set this to 0.` });
  if (why && target.quiet_hours) problems.push({ path: "quiet_hours", message: `${why} Remove the quiet hours.` });
  return problems;
}
