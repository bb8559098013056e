import { catalogueEntry, isPriority } from "./catalogue/catalogue";
import { memberText } from "./json-text";
import { EVENT_LEVELS, type EventLevel } from "./wording";

/** What an event's level follows from. Without `data`, a finished sync is taken to have gone well. */
export interface Levelled {
  type: string;
  level?: EventLevel | null;
  data?: string;
}

const TYPES: Partial<Record<EventLevel, string[]>> = {
  urgent: ["deletion.blocked"],
  problem: ["sync.failed", "account.auth_failed", "conflict.detected", "activity.stopped"],
  good: ["sync.completed", "conflict.resolved", "activity.resumed"],
  quiet: ["sync.started", "file.uploaded", "file.downloaded", "file.deleted", "file.moved", "transfer.progress"],
};
const BY_TYPE = new Map(EVENT_LEVELS.flatMap((level) => (TYPES[level] ?? []).map((type) => [type, level] as const)));

export function isBelow(level: EventLevel, other: EventLevel): boolean {
  return EVENT_LEVELS.indexOf(level) < EVENT_LEVELS.indexOf(other);
}

/** Whether a type's last word is bad news, as in `backup.failed` or `link_down`. */
export function namesFailure(type: string): boolean {
  return /(^|[._:/-])(failed|failure|error|down)$/i.test(type);
}

/** The level that an event came with, unless the catalogue gives its type a higher one. */
export function levelOf({ type, level, data }: Levelled): EventLevel {
  const entry = catalogueEntry(type);
  if (!entry) return level ?? (namesFailure(type) ? "problem" : "info");
  let least = BY_TYPE.get(type) ?? "info";
  if (entry.own) least = type.endsWith(".recovered") ? "good" : "problem";
  if (type === "sync.completed" && data && wentWrong(data)) least = "problem";
  return level && isBelow(least, level) ? level : least;
}

/** Whether the event passes a lane's backlog. */
export function hasPriority({ type, level }: Levelled): boolean {
  return level === "urgent" || isPriority(type);
}

/** Producers report errors as a count, a list or a text. Any value that does not plainly say "none" counts as errors. */
const NONE = /^(null|false|""|\[\s*\]|-?0(\.0+)?|"\s*-?0+(\.0+)?\s*")$/;

function wentWrong(data: string): boolean {
  if (!NONE.test(memberText(data, "errors") ?? "0")) return true;
  return /^\[\s*[^\s\]]/.test(memberText(memberText(data, "files") ?? "{}", "conflicted") ?? "");
}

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
