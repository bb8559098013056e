import { formatCount, plural } from "@/lib/base/counts";
import { EVENT_LEVELS, type EventLevel } from "@/lib/events/wording";
import { cut } from "../cut";
import type { Message, Summary } from "./message";
import { localTime } from "./time";

/** Events that say the same. `message` is the last one's, as its target may see it: a summary has no other words. */
export interface Entry {
  message: Message;
  count: number;
  /** The others may have other titles. */
  mixed: boolean;
  times: string[];
}

interface Options {
  id: string;
  /** The person has had the first of them. */
  areRepeats: boolean;
  /** Titles that say how things stand now, where the entries also tell the opposite. */
  latest: string[];
  time_zone?: string;
  /** The longest text that the service takes. */
  limit?: number;
}

const MOST_LINES = 15;
const MOST_LATEST = 5;
const SHORTEST_TEXT = 150;

const rank = ({ level }: { level: EventLevel }): number => EVENT_LEVELS.indexOf(level);
const total = (entries: { count: number }[]): number => entries.reduce((sum, { count }) => sum + count, 0);
const bytes = (text: string): number => Buffer.byteLength(text);

/** Words for many events as one message. The entries come oldest first. */
export function summarize(entries: Entry[], { id, areRepeats, latest, time_zone, limit = 20_000 }: Options): Summary {
  const lines = byTitle(entries).sort((a, b) => rank(b.message) - rank(a.message) || b.count - a.count);
  const { message: worst, mixed } = lines[0] as Entry;
  const count = total(entries);
  const times = entries.flatMap((entry) => entry.times).sort();
  const [first_at = "", last_at = first_at] = [times[0], times.at(-1)];
  const [from, to] = [localTime(first_at, time_zone), localTime(last_at, time_zone)];
  const head = [
    ...latest.slice(0, MOST_LATEST).map((title) => `Now: ${title}`),
    ...(latest.length > MOST_LATEST ? [`${latest.length - MOST_LATEST} more have changed too.`] : []),
    from === to ? `At ${to}.` : `From ${from} to ${to}.`,
  ].join("\n");

  const isOne = lines.length === 1 && !mixed;
  const howMany = areRepeats ? `${formatCount(count)} more` : count === 1 ? "Earlier" : plural(count, "time");
  const title = isOne ? `${howMany}: ${worst.title}` : `${plural(count, "message")}: ${worst.title}, and more`;
  const body = isOne
    ? `${head} The latest:\n${worst.body}`
    : `${head}\n${listed(lines, 0.95 * limit - bytes(title + head) - 30)}`;
  const titles = lines.map(({ message: { title, level }, count }) => ({ title, level, count }));
  return {
    id,
    count,
    first_at,
    last_at,
    titles,
    latest,
    message: { title: cut(title, 250), body, level: worst.level },
  };
}

/** Urgent ones with another text stay apart. */
function byTitle(entries: Entry[]): Entry[] {
  const lines = new Map<string, Entry>();
  for (const entry of entries) {
    const { title, level, body } = entry.message;
    const id = [title, level, entry.mixed, level === "urgent" && body.slice(0, body.lastIndexOf("\n") + 1)].join("\n");
    lines.set(id, { ...entry, count: entry.count + (lines.get(id)?.count ?? 0) });
  }
  return [...lines.values()];
}

/** As many lines as fit. Urgent ones keep their text, or an equal share of the room when all of it is too much. */
function listed(lines: Entry[], room: number): string {
  const heading = ({ count, mixed, message }: Entry): string =>
    `${formatCount(count)} × ${mixed ? "such as " : ""}${message.title}`;
  const isUrgent = ({ message }: Entry): boolean => message.level === "urgent";
  const whole = (line: Entry): string => (isUrgent(line) ? `\n${heading(line)}\n${line.message.body}` : heading(line));
  const shown = lines.filter((line, index) => isUrgent(line) || index < MOST_LINES).map(whole);
  const share = bytes(shown.join("\n")) <= room ? room : Math.max(SHORTEST_TEXT, Math.floor(room / shown.length) - 1);
  let left = room;
  const kept = shown
    .map((text) => cut(text, Math.floor(share), { measure: bytes }))
    .filter((text) => {
      left -= bytes(text) + 1;
      return left >= -1;
    });
  const rest = total(lines.slice(kept.length));
  return [...kept, ...(rest > 0 ? [`and ${formatCount(rest)} more`] : [])].join("\n");
}
