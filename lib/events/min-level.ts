import { catalogueEntry } from "./catalogue/catalogue";
import { memberText } from "./json-text";
import { isBelow, type Levelled, levelOf } from "./level";
import { EVENT_LEVELS, type EventLevel } from "./wording";

const ENDS_A_PROBLEM = /(^|[._-])(resolved|up|recovered)$|^activity\.resumed$/;

/** Why a target with this `min_level` passes an event over, if it does. */
export function belowLevel(
  least: EventLevel,
  event: Levelled & { source?: string },
  forPerson = false,
): string | undefined {
  if (least === "quiet") return undefined;
  const { type, source = "{}" } = event;
  const level = levelOf(event);
  if (!isBelow(level, least)) return undefined;
  const countsAs = forPerson ? levelForPerson(level, source) : levelForProgram(level, type, source);
  return isBelow(countsAs, least) ? `its level is ${level}, below the target's min_level of ${least}` : undefined;
}

/** Free text that states no level may be bad news. The end of a problem goes to those who heard of it, whatever its level. */
function levelForPerson(level: EventLevel, source: string): EventLevel {
  return memberText(source, "unrated") === "true" ? "problem" : level;
}

/** The end of a problem counts as the problem did. `source.ends` gives that level. */
function levelForProgram(level: EventLevel, type: string, source: string): EventLevel {
  const ends = memberText(source, "ends");
  const usual = level === "good" && ENDS_A_PROBLEM.test(type) ? "problem" : level;
  return EVENT_LEVELS.find((one) => ends === `"${one}"`) ?? usual;
}

/** Whether a type's events have one level, unless a producer raises it. A finished sync is a problem if it had errors. */
export function hasUsualLevel(type: string): boolean {
  return catalogueEntry(type) !== undefined && type !== "sync.completed";
}
