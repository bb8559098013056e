import type { StoredEvent } from "@/lib/events/event";
import { elementsOf, membersOf } from "@/lib/events/json-text";
import { levelOf } from "@/lib/events/level";
import type { EventLevel } from "@/lib/events/wording";
import { cut } from "../cut";
import { readObject } from "../liquid/values";
import { OWN_WRITERS } from "./own-events";
import { SYNC_WRITERS } from "./sync-events";
import {
  baseName,
  type Fields,
  fields,
  joined,
  localTime,
  type Part,
  paragraphs,
  phrase,
  sentence,
  text,
} from "./words";

/** An event for a person to read, in plain text. Neither the title nor the body is ever empty. */
export interface Message {
  title: string;
  body: string;
  level: EventLevel;
  /** What a click on it opens: an http or https address, without spaces or angle brackets. */
  link?: string;
  /** The address that acknowledges the open problems that it names. A GET shows a page, and a POST acts. */
  acknowledge?: string;
}

/** Many events as one message. Templates get it under these names. */
export interface Summary {
  /** The same for the same events. */
  id: string;
  count: number;
  first_at: string;
  last_at: string;
  /** Worst first. */
  titles: { title: string; level: EventLevel; count: number }[];
  /** The titles of the problems in it, which say how each stands now. */
  latest: string[];
}

/** What a lane makes of an event's own words, to say how things stand. */
export interface Framing extends Partial<Omit<Message, "body">> {
  /** Stands before the event's text, or with `replacesText` in its place. */
  head?: string;
  replacesText?: boolean;
  /** Set whenever the words are not the event's own. */
  summary?: Summary;
}

/** An event, and what its message needs from the configuration and the settings. */
export type LabelledEvent = StoredEvent & {
  pairLabel?: string;
  timeZone?: string;
  publicUrl?: string;
  framing?: Framing;
  /** Its own id, where `event_id` is that of a summary. */
  stored_id?: string;
  summary?: Summary;
  /** Privacy has taken its words away. */
  isStripped?: boolean;
};

const HOW_BAD: Partial<Record<EventLevel, string>> = {
  good: "Good news",
  problem: "Problem",
  urgent: "Urgent problem",
};

const WRITERS = new Map(Object.entries({ ...SYNC_WRITERS, ...OWN_WRITERS }));

export function messageFor(event: LabelledEvent): Message {
  const { framing = {} } = event;
  const { title, text: lines, origin } = partsOf(event);
  const footer = joined([origin, localTime(event.occurred_at, event.timeZone)], " · ");
  const page = pageLink(event.publicUrl, "/events", { open: event.stored_id ?? event.event_id });
  const link = framing.link ?? (framing.replacesText ? undefined : (event.link ?? page));
  return {
    title: framing.title ?? title,
    body: joined([framing.head, ...(framing.replacesText ? [] : [lines, footer])], "\n"),
    level: framing.level ?? levelOf(event),
    ...(link && { link }),
    ...(framing.acknowledge && { acknowledge: framing.acknowledge }),
  };
}

/** An event's words. `origin` is what its last line says besides the time. */
export function partsOf(event: LabelledEvent): { title: string; text: string; origin: string } {
  const scope = readObject(event.scope);
  const { provider, email } = fields(scope.account);
  const account = phrase`${text(email)} (${text(provider)})` ?? text(email) ?? text(provider);
  const pair = pairName(event.pairLabel ? { ...scope, pair_label: event.pairLabel } : scope);
  const inPair = pair ? ` in ${pair}` : "";
  const written = WRITERS.get(event.type)?.({
    data: readObject(event.data),
    pair,
    inPair,
    account,
    timeZone: event.timeZone,
  });
  const members = written || (event.title && event.message) ? undefined : describeMembers(event.data);
  const title = sentence(event.title) ?? members?.title;
  const message = paragraphs(event.message, 4000);
  // A producer's title takes the place of one that said what kind of event this is, and where.
  const origin = title ? [!written && text(event.type), pair] : [];
  const usualTitle = written?.title ?? [event.isStripped && HOW_BAD[levelOf(event)], `${text(event.type)}${inPair}`];
  return {
    title: title ? cut(title, 250) : cut(joined(usualTitle, ": "), 200),
    text: joined(message ? [message] : ((written ?? members)?.lines ?? []), "\n"),
    origin: joined([...origin, account], " · "),
  };
}

/** One of Tierhook's own pages, if it knows its public address. */
export function pageLink(
  publicUrl: string | undefined,
  path: string,
  query: Record<string, string>,
): string | undefined {
  return publicUrl && `${publicUrl}${path}?${new URLSearchParams(query)}`;
}

/** The daemon labels a pair with its folder's whole path. */
function pairName({ pair_label, local_path, pair_id }: Fields): string | undefined {
  const isPath = typeof pair_label === "string" && /^([/\\~]|[A-Za-z]:[/\\])/.test(pair_label);
  const label = isPath ? baseName(pair_label) : text(pair_label, 60);
  const id = text(pair_id, 60)?.replace(/^([\da-f]{8})-[\da-f-]{27}$/, "$1");
  return label ?? baseName(local_path) ?? phrase`pair ${id}`;
}

const MEMBERS_SHOWN = 12;
const NESTED_SHOWN = 6;
const DEEPEST = 3;

/** The data of a type that the catalogue does not have: its own title and message, and the other members in words. */
function describeMembers(data: string): { title?: string; lines: Part[] } {
  const said: { title?: string; message?: string } = {};
  const lines: Part[] = [];
  let count = 0;
  for (const { key, text: json } of membersOf(data)) {
    if ((key === "title" || key === "message") && json[0] === '"') said[key] = JSON.parse(json);
    else if (++count <= MEMBERS_SHOWN) lines.push(phrase`${text(key, 60)}: ${sentence(inWords(json))}`);
  }
  return {
    title: sentence(said.title),
    lines: [paragraphs(said.message, 1000), ...lines, count > MEMBERS_SHOWN && `and ${count - MEMBERS_SHOWN} more`],
  };
}

/** Such as "name Ada, address (city London), tags (new, paid)". Numbers stay as they were written. */
function inWords(json: string, depth = 0): string {
  if (json[0] === '"') return JSON.parse(json);
  if (json[0] !== "{" && json[0] !== "[") return json === "null" ? "none" : json;
  if (depth === DEEPEST) return "…";
  const parts: string[] = [];
  let count = 0;
  for (const item of json[0] === "{" ? membersOf(json) : elementsOf(json)) {
    if (++count > NESTED_SHOWN) continue;
    parts.push(typeof item === "string" ? inWords(item, depth + 1) : `${item.key} ${inWords(item.text, depth + 1)}`);
  }
  if (count === 0) return "none";
  const words = parts.join(", ") + (count > NESTED_SHOWN ? ` and ${count - NESTED_SHOWN} more` : "");
  return depth > 0 ? `(${words})` : words;
}
