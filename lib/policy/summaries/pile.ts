import { hash } from "node:crypto";
import { memoize } from "@/lib/base/memoize";
import type { EffectiveTarget } from "@/lib/config/fields";
import { type Concern, concernOf } from "@/lib/events/concern";
import type { HoldReason } from "@/lib/events/delivery";
import type { StoredEvent } from "@/lib/events/event";
import type { Message } from "@/lib/payload/messages/message";
import type { Routable } from "../destination";

/** `recalled`: it was held, and has to go now, ahead of newer news. */
export type Held = HoldReason | "recalled";

export interface Piled {
  delivery: Routable & { priority: boolean; held?: Held };
  target: EffectiveTarget;
}

/** Deliveries that say the same. Of most, only the number of the event is kept. */
export interface Group<Item extends Piled = Piled> extends Concern {
  /** The same for a message and its repeats. */
  key: string;
  /** The same for groups that can share a request. */
  request: string;
  /** The `event_seq` of each, oldest first. */
  members: number[];
  first: Item;
  last: Item;
  /** When the first two happened, and the last. */
  times: string[];
  /** The last one's message, as its target may see it. */
  message(): Message;
  held?: Held;
  /** Its target does not collapse, so it has one member, which goes as it is. */
  alone: boolean;
  /** The pile had no room to keep their titles apart. */
  mixed: boolean;
}

/** What is due in a lane, sorted into a bounded number of groups. */
export class Pile<Item extends Piled = Piled> {
  readonly groups = new Map<string, Group<Item>>();
  /** The latest news of each concern, and how often it has changed. Repeats do not join across a change. */
  readonly runs = new Map<string, { news: Concern["news"]; changes: number }>();
  alone = 0;
  /** Whether some of it waited through an outage. */
  late = false;

  constructor(
    readonly urgent: boolean,
    readonly quiet: boolean,
  ) {}
}

const MOST_APART = 300;
const MOST_TYPES = 100;

/** Deliveries that go alone, or to addresses of their own, cannot be summed up to make room. */
export function isFull({ groups, alone }: Pile): boolean {
  return alone >= 250 || groups.size >= 2000;
}

const short = (...parts: unknown[]): string => hash("sha256", parts.join("\0"), "base64url").slice(0, 16);

/** Scopes share a lane but may differ in what makes the request, and then cannot share a summary. */
const requestOf = memoize((target: EffectiveTarget): string => {
  const shaping = { include_paths: null, payload_form: null, max_files_per_event: null };
  const choice = { events: null, events_excluded: null, when: null, when_events: null, min_level: null };
  return short(JSON.stringify({ ...target, ...shaping, ...choice, sources: null }));
});

interface Words {
  /** The event's message before any privacy shaping, and after. */
  whole: Message;
  message(): Message;
  /** What Liquid in the target's URL and headers makes of it. */
  address: string;
}

/** Items come oldest first. */
export function addToPile<Item extends Piled>(
  pile: Pile<Item>,
  item: Item,
  event: StoredEvent,
  { whole, message, address }: Words,
): void {
  const { delivery, target } = item;
  const { held, type, event_seq } = delivery;
  const { about: concern, news } = concernOf(event, delivery.subject);
  const about = short(concern);
  // The body ends with a line that has the time.
  const text = pile.urgent ? whole.body.slice(0, whole.body.lastIndexOf("\n") + 1) : "";
  const request = requestOf(target) + address;
  const key = short(address, type, about, whole.title, whole.level, text);
  const alone = !target.collapse_seconds && !held && !(pile.quiet && target.quiet_hours);

  let run = pile.runs.get(about);
  if (news && (run || pile.groups.size < MOST_APART)) {
    run = { news, changes: (run?.changes ?? 0) + Number(run?.news !== news) };
    pile.runs.set(about, run);
  }
  const fits = (id: string, most: number): string | false => (pile.groups.has(id) || pile.groups.size < most) && id;
  const id = alone
    ? String(event_seq)
    : fits(`${request} ${key} ${news && run?.changes}`, MOST_APART) ||
      (news && run && `${request} ${about} ${news}`) ||
      fits(`${request} ${type} ${whole.level}`, MOST_APART + MOST_TYPES) ||
      `${request} ${whole.level}`;

  pile.alone += Number(alone);
  const group =
    pile.groups.get(id) ?? ({ key, request, members: [], first: item, times: [], alone } as unknown as Group<Item>);
  pile.groups.set(id, group);
  group.members.push(event_seq);
  group.times[Math.min(group.times.length, 2)] = event.occurred_at;
  group.mixed ||= group.key !== key;
  if (held && (!group.held || group.held === "repeat")) group.held = held;
  Object.assign(group, { key, about, news, last: item, message });
}

/** The group's first delivery, and the rest if there are more. */
export function splitFirst<Item extends Piled>(group: Group<Item>): [Group<Item>, Group<Item>?] {
  const { members, times, first } = group;
  if (members.length === 1) return [group];
  return [
    { ...group, members: members.slice(0, 1), times: times.slice(0, 1), last: first },
    { ...group, members: members.slice(1), times: times.slice(1), held: "repeat" },
  ];
}
