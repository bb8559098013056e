import { catalogueEntry } from "./catalogue/catalogue";
import { memberText } from "./json-text";
import { isBelow, type Levelled, levelOf } from "./level";
import { EVENT_LEVELS, type EventLevel } from "./wording";

const ENDS_A_PROBLEM = /(^|[._-])(resolved|up|recovered)$|^activity\.resumed$/;

/**
 * Why a target with this `min_level` passes an event over, if it does. Who heard of a problem also hears of its end:
 * `source.ends` gives the level that the problem had.
 */
export function belowLevel(least: EventLevel, event: Levelled & { source?: string }): string | undefined {
  if (least === "quiet") return undefined;
  const level = levelOf(event);
  if (!isBelow(level, least)) return undefined;
  const ends = memberText(event.source ?? "{}", "ends");
  const usual = level === "good" && ENDS_A_PROBLEM.test(event.type) ? "problem" : level;
  if (!isBelow(EVENT_LEVELS.find((one) => ends === `"${one}"`) ?? usual, least)) return undefined;
  return `its level is ${level}, below the target's min_level of ${least}`;
}

/** Whether a type's events have one level, unless a producer raises it. A finished sync is a problem if it had errors. */
export function hasUsualLevel(type: string): boolean {
  return catalogueEntry(type) !== undefined && type !== "sync.completed";
}
