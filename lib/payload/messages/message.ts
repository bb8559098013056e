import type { StoredEvent } from "@/lib/events/event";
import { membersOf } from "@/lib/events/json-text";
import { levelOf } from "@/lib/events/level";
import type { EventLevel } from "@/lib/events/wording";
import { cut } from "../cut";
import { readObject } from "../liquid/values";
import { OWN_WRITERS } from "./own-events";
import { SYNC_WRITERS } from "./sync-events";
import { baseName, type Fields, fields, joined, type Part, phrase, text } from "./words";

/** An event for a person to read, in plain text. Neither the title nor the body is ever empty. */
export interface Message {
  title: string;
  body: string;
  level: EventLevel;
}

export type LabelledEvent = StoredEvent & { pairLabel?: string };

const WRITERS = new Map(Object.entries({ ...SYNC_WRITERS, ...OWN_WRITERS }));
const MEMBERS_SHOWN = 12;

export function messageFor(event: LabelledEvent): Message {
  const scope = readObject(event.scope);
  const { provider, email } = fields(scope.account);
  const account = phrase`${text(email)} (${text(provider)})` ?? text(email) ?? text(provider);
  const pair = pairName(event.pairLabel ? { ...scope, pair_label: event.pairLabel } : scope);
  const inPair = pair ? ` in ${pair}` : "";
  const writer = WRITERS.get(event.type);
  const { title, lines } = writer
    ? writer({ data: readObject(event.data), pair, inPair, account })
    : { title: [`${text(event.type)}${inPair}`], lines: listMembers(event.data) };
  const footer = joined([account, `${event.occurred_at.slice(0, 16).replace("T", " ")} UTC`], " · ");
  return {
    title: text(event.title) ?? cut(joined(title, ": "), 200),
    body: joined([...(event.message ? [text(event.message, 4000)] : lines), footer], "\n"),
    level: levelOf(event),
  };
}

/** The daemon labels a pair with its folder's whole path. */
function pairName({ pair_label, local_path, pair_id }: Fields): string | undefined {
  const isPath = typeof pair_label === "string" && /^([/\\~]|[A-Za-z]:[/\\])/.test(pair_label);
  const label = isPath ? baseName(pair_label) : text(pair_label, 60);
  const id = text(pair_id, 60)?.replace(/^([\da-f]{8})-[\da-f-]{27}$/, "$1");
  return label ?? baseName(local_path) ?? phrase`pair ${id}`;
}

/** For a type that the catalogue does not have. */
function listMembers(data: string): Part[] {
  const lines: Part[] = [];
  let count = 0;
  for (const member of membersOf(data)) {
    if (++count > MEMBERS_SHOWN) continue;
    const value = member.text[0] === '"' ? JSON.parse(member.text) : member.text;
    if (member.key === "message") lines.unshift(text(value, 1000));
    else lines.push(phrase`${text(member.key, 60)}: ${text(value)}`);
  }
  return [...lines, count > MEMBERS_SHOWN && `and ${count - MEMBERS_SHOWN} more`];
}
