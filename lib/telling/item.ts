// What the rules of telling work on. Times are epoch milliseconds.
import { memoize } from "@/lib/base/memoize";
import { type Configuration, configuredLabel } from "@/lib/config/configuration";
import type { EffectiveTarget } from "@/lib/config/fields";
import { isForPerson } from "@/lib/config/person";
import type { Routing } from "@/lib/config/routing";
import type { HoldReason } from "@/lib/events/delivery";
import type { StoredEvent } from "@/lib/events/event";
import { belowLevel, levelOf } from "@/lib/events/level";
import { prefixOf } from "@/lib/events/patterns";
import type { Subject, SubjectRow } from "@/lib/events/scope";
import type { EventLevel } from "@/lib/events/wording";
import { conditionHolds } from "@/lib/payload/condition";
import { fillHeaders, fillUrl } from "@/lib/payload/fill-target";
import { type LabelledEvent, partsOf } from "@/lib/payload/messages/message";
import { RenderError } from "@/lib/payload/render";
import { shapeEvent } from "@/lib/payload/shape";
import type { Delivery } from "@/lib/policy/lane/delivery";
import type { EventRole, Problem } from "@/lib/problems/change";
import type { Mutable, Mute } from "@/lib/problems/mutes";
import { keyOf, newsOf, textIn } from "@/lib/problems/news";

/** A waiting delivery, and what its event says to its target. */
export interface Waiter {
  delivery: Delivery & { created_at: number; held: HoldReason | null; reminder: boolean };
  target: EffectiveTarget;
  said: Said;
}

/** All that the rules need of an event. It is small, so a lane can keep it for every delivery that waits. */
export interface Said {
  /** The key of its problem, or else one that its repeats share. */
  topic: string;
  isReport: boolean;
  /** The problems that ingest found it to be about. */
  links: { key: string; role: EventRole }[];
  /** The target would have got it also without having heard of its problem. */
  wanted: boolean;
  /** The same for events that can share a request. */
  request: string;
  sender: string;
  level: EventLevel;
  /** Free text that states no level, and may be bad news. */
  unrated: boolean;
  occurred_at: string;
  /** As the target may see them. `line` is the one line of its text that says most. */
  title: string;
  line: string;
  mutable: Mutable;
}

/** A row of `tellings`. */
export interface Telling {
  topic: string;
  open: boolean;
  problem_id: number | null;
  level: EventLevel;
  event_seq: number;
  told_at: number;
  unsure: boolean;
  repeats: number;
}

/** A row of `budgets`. */
export interface Budget {
  sender: string;
  last_at: number;
  ages: number[];
  storm_since: number | null;
  parts: number;
}

/** How a problem stands now. */
export type ProblemNow = Pick<Problem, "id" | "level" | "opened_at" | "closed_at" | "closed_by"> &
  Partial<Pick<Problem, "title" | keyof SubjectRow | "reopened" | "acknowledged_at" | "watch_id">> & {
    /** The target told of it at the address that it had then, through another lane. */
    told_elsewhere?: boolean;
  };

/** Another lane's delivery of the same event. */
export interface Sibling {
  event_seq: number;
  lane_id: number;
  /** An attempt has failed or would, or it is paused or muted. */
  stuck: boolean;
}

/** Everything besides a lane's deliveries that decides what it tells. */
export interface Situation {
  now: number;
  routing: Routing;
  /** The breaker or the receiver keeps the lane waiting. */
  resting: boolean;
  /** By topic. */
  problems: Map<string, ProblemNow>;
  tellings: Map<string, Telling>;
  budgets: Budget[];
  mutes: Mute[];
  /** By `event_seq`. */
  siblings: Map<number, Sibling[]>;
}

const LONGEST_LINE = 200;

/** Nothing if the target's condition has been edited since, and keeps the event from it. */
export function saidBy(
  stored: StoredEvent & { subject: Subject },
  links: Said["links"],
  target: EffectiveTarget,
  { configuration, pathKey }: { configuration: Configuration; pathKey: Buffer },
): Said | undefined {
  const { type, subject, source, occurred_at } = stored;
  const event = { ...stored, pairLabel: configuredLabel(configuration, subject.pair) };
  const holds = conditionHolds(target, event);
  const isOwed = isForPerson(target) && links.some(({ role }) => role === "end" || role === "sequel");
  if (!holds && !isOwed) return undefined;
  const shaped = shapeEvent(event, target, pathKey);
  const [whole, shown] = [partsOf(event), partsOf(shaped)];
  const news = newsOf(stored, configuration);
  const level = levelOf(event);
  const unrated = textIn(source, "unrated") !== undefined;
  const request = requestOf(target) + addressOf(target, shaped);
  const reported = news?.report && (links[0]?.key ?? news.report.key);
  const source_id = news?.source_id ?? configuration.sources.get(prefixOf(type))?.id;
  // The ping has said already what a job's watch says of its return.
  const isEcho = news?.ends[0]?.after !== undefined;
  // Copied, since a slice of an event's text would keep all of it in memory.
  return structuredClone({
    topic: reported ?? news?.ends[0]?.key ?? keyOf(request, type, subject, level, whole.title, unrated && whole.text),
    isReport: reported !== undefined,
    links,
    wanted: !isEcho && (!news || !isForPerson(target) || (holds && !belowLevel(target.min_level, event, true))),
    request,
    sender: news?.sender ?? "",
    level,
    unrated,
    occurred_at,
    title: shown.title,
    line: tellingLine(shown.text, textIn(source, "kind")).slice(0, LONGEST_LINE + 1),
    mutable: { source_id, subject, title: whole.title },
  });
}

/** A job's log ends in its error. A mail that opens with a lead-in, as smartd's does, is told by its subject alone. */
function tellingLine(text: string, kind: string | undefined): string {
  const lines = text.split("\n").filter(Boolean);
  const line = lines.at(kind === "ping" ? -1 : 0) ?? "";
  return kind === "mail" && line.endsWith(":") ? "" : line;
}

/** Scopes share a lane but may differ in what makes the request, and then cannot share a summary. */
const requestOf = memoize((target: EffectiveTarget): string => {
  const shaping = { include_paths: null, payload_form: null, max_files_per_event: null };
  const choice = { events: null, events_excluded: null, when: null, when_events: null, min_level: null };
  return keyOf({ ...target, ...shaping, ...choice, sources: null });
});

/** What Liquid in the URL and the headers makes of the event, but for its id and time: a summary has its own. */
function addressOf({ url, headers, name, target_key }: EffectiveTarget, shaped: LabelledEvent): string {
  if (![url, ...Object.values(headers)].some((text) => text.includes("{"))) return "";
  const time = new Date(0).toISOString();
  const event = { ...shaped, event_id: "id", occurred_at: time };
  const item = { event, delivery: { target: name, target_key, attempt: 1, sent_at: time } };
  try {
    return keyOf(fillUrl(url, item), fillHeaders(headers, item));
  } catch (error) {
    if (error instanceof RenderError) return error.code;
    throw error;
  }
}
