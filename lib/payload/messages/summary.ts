// Words for what a person is told at one time: one problem or event with its repeats, or a summary of several.
import { formatCount, plural } from "@/lib/base/counts";
import { EVENT_LEVELS, type EventLevel } from "@/lib/events/wording";
import { cut } from "../cut";
import type { Framing, Summary } from "./message";
import { joined, localTime, type Part, phrase } from "./words";

/** One topic, in the words that its target may see. */
export interface Entry {
  says: "open" | "over" | "outdated" | "event";
  level: EventLevel;
  title: string;
  line: string;
  /** Free text that states no level, and may be bad news. */
  unrated: boolean;
  /** Higher for a newer one. */
  seq: number;
  /** Its reports or events, and when the first and the last happened. */
  count: number;
  times: string[];
  /** The person has had one like them. */
  isMore: boolean;
  /** For a reminder: when the problem opened. */
  remindsSince?: number;
  /** For an end of which the target has no words, so that these are the report's. */
  endedBy?: string;
  /** For an end: the report that the person has not had. */
  untold?: { title: string; line: string };
  /** For good news: its sender's one-offs that stay open. */
  stillOpen?: { count: number; title?: string };
}

interface SummaryOptions {
  time_zone?: string;
  /** The longest text that the service takes. */
  limit?: number;
  /** No further part will follow, so what does not fit is counted. */
  isLast: boolean;
}

const MOST_EVENT_LINES = 15;
/** For the links, the headings and the last line. */
const RESERVE = 420;

const rank = ({ level }: { level: EventLevel }): number => EVENT_LEVELS.indexOf(level);
const total = (entries: { count: number }[]): number => entries.reduce((sum, { count }) => sum + count, 0);
const bytes = (text: string): number => Buffer.byteLength(text);
const worstFirst = (a: Entry, b: Entry): number => rank(b) - rank(a) || b.seq - a.seq;
/** Such as "3 more open", or nothing for none. */
const more = (count: number, what?: string): Part => count > 0 && joined([formatCount(count), "more", what], " ");
const section = (heading: Part, lines: Part[]): Part => lines.some(Boolean) && joined([heading, ...lines], "\n");

/** The message `covers` some of the entries, and has `named` most of those. The rest are for a further part. */
export function summarize(
  entries: Entry[],
  options: SummaryOptions,
): { framing: Framing; covered: Entry[]; named: Entry[] } {
  // One event that ends several problems is one piece of news.
  const isOne = entries.every(({ seq }) => seq === entries[0]?.seq);
  const { framing, covered, named } = isOne
    ? { framing: aboutOne(entries[0] as Entry, options), covered: entries, named: entries }
    : aboutMany(entries, options);
  const isOwnWords = framing.title === undefined && framing.head === undefined;
  return { framing: isOwnWords ? framing : { ...framing, summary: summaryOf(covered) }, covered, named };
}

/** The event's own text follows the `head`. */
function aboutOne(entry: Entry, { time_zone }: SummaryOptions): Framing {
  const { says, level, times, remindsSince, untold, endedBy } = entry;
  const [from, to] = times.map((time) => localTime(time, time_zone));
  const repeated = says !== "over" && repeatsOf(entry);
  const title = repeated ? `${repeated}: ${entry.title}` : nameOf(entry);
  const head = joined(
    [
      remindsSince !== undefined && `Still open, since ${localTime(remindsSince, time_zone)}.`,
      says === "outdated" && "The problem is open again. This is older news:",
      endedBy && `This problem ${endedBy === "event" ? "is over" : "was closed"}. Its last report said:`,
      untold && joined([`Before this: ${untold.title}`, untold.line], " – "),
      openNote(entry),
      repeated && `${from === to ? `At ${to}` : `From ${from} to ${to}`}. The latest:`,
    ],
    "\n",
  );
  return { level, ...(title !== entry.title && { title: cut(title, 250) }), ...(head && { head }) };
}

/** Such as "3 times" or "2 more", unless it is the first and only one. */
function repeatsOf({ count, isMore }: Entry): Part {
  return isMore ? more(count) : count > 1 && plural(count, "time");
}

/** A title that is true by itself. */
function nameOf({ says, title, endedBy }: Entry): string {
  if (says === "outdated") return `No longer so: ${title}`;
  return endedBy ? `${endedBy === "event" ? "Over" : "Closed"}: ${title}` : title;
}

function openNote({ stillOpen }: Entry): string | undefined {
  if (!stillOpen) return undefined;
  const { count, title } = stillOpen;
  if (title) return `Still open: ${title}${count > 1 ? `, and ${formatCount(count - 1)} more` : ""}`;
  return `Still open: ${plural(count, "earlier problem")} of this sender.`;
}

function aboutMany(entries: Entry[], { limit = 20_000, isLast }: SummaryOptions): ReturnType<typeof summarize> {
  const saying = (...what: Entry["says"][]): Entry[] =>
    entries.filter(({ says }) => what.includes(says)).sort(worstFirst);
  const [open, over, events] = [saying("open"), saying("over"), saying("event", "outdated")];
  let room = limit - RESERVE - bytes(open[0]?.title ?? "");
  const longest = Math.min(200, Math.floor(limit / 6));
  const short = (text: string): string => cut(text, longest, { measure: bytes });
  /** Those that fit, in order. The message's first line always does. */
  const fit = <Row>(rows: Row[], lineOf: (row: Row) => string): string[] => {
    const lines: string[] = [];
    for (const row of rows) {
      const line = lineOf(row);
      const isFirst = row === (open[0] ?? over[0]);
      room -= bytes(line) + 1;
      if (room < 0 && !isFirst) break;
      lines.push(line);
    }
    return lines;
  };

  const openLines = fit(open, (one) => {
    const heading = joined([`• ${short(one.title)}`, phrase`(${repeatsOf(one)})`], " ");
    return one.line ? `${heading}\n  ${short(one.line)}` : heading;
  });
  const overLines = fit(over, (one) =>
    joined([`• ${short(nameOf(one))}`, one.untold && `(before: ${short(one.untold.title)})`, openNote(one)], " "),
  );
  const named = [...open.slice(0, openLines.length), ...over.slice(0, overLines.length)];
  const goesOn = named.length < open.length + over.length && !isLast;
  const counts = goesOn ? [] : byTitle(events);
  const eventLines = fit(counts.slice(0, MOST_EVENT_LINES), (row) => `${formatCount(row.count)} × ${short(row.text)}`);

  const unnamed = [more(open.length - openLines.length, "open"), more(over.length - overLines.length, "over")];
  const whereElse = goesOn ? "see the next message" : "read them on Tierhook's Problems page";
  const paragraphs = [
    section("Open:", openLines),
    section("Over:", overLines),
    phrase`${joined(unnamed, " and ")}: ${whereElse}.`,
    section(named.length > 0 && "Also:", [...eventLines, phrase`and ${more(total(counts.slice(eventLines.length)))}`]),
  ];
  const { title, level } = headline(open[0], goesOn ? over.slice(0, overLines.length) : over, events);
  const framing = { title, level, head: joined(paragraphs, "\n\n").trim(), replacesText: true };
  return { framing, covered: goesOn ? named : entries, named };
}

/** The title and the level are those of the worst open problem, if there is one. */
function headline(worst: Entry | undefined, over: Entry[], events: Entry[]): { title: string; level: EventLevel } {
  if (worst) return { title: worst.title, level: worst.level };
  const [ended] = over;
  // A tick on a digest would say that all of it is good news.
  const mayBeBad = events.find(({ unrated }) => unrated);
  if (ended && !mayBeBad) {
    const title = over.length === 1 ? nameOf(ended) : `${plural(over.length, "problem is", "problems are")} over`;
    return { title, level: over.some(({ stillOpen }) => stillOpen) ? "info" : "good" };
  }
  const first = mayBeBad ?? events.find(({ level }) => level === "info") ?? (events[0] as Entry);
  const title = `${plural(total(events) + over.length, "message")}: ${nameOf(first)}, and more`;
  return { title: cut(title, 250), level: first.level };
}

/** Free text may be bad news, so it comes first and keeps a line of its text. */
function byTitle(events: Entry[]): { text: string; count: number }[] {
  const rows = new Map<string, { text: string; count: number; weight: number }>();
  for (const entry of events) {
    const { unrated, title, line } = entry;
    const text = joined([nameOf(entry), unrated && !title.includes(line) && line, openNote(entry)], " – ");
    const count = Math.max(entry.count, 1) + (rows.get(text)?.count ?? 0);
    rows.set(text, { text, count, weight: unrated ? EVENT_LEVELS.length : rank(entry) });
  }
  return [...rows.values()].sort((a, b) => b.weight - a.weight || b.count - a.count);
}

/** Its `id` and `count` follow from its deliveries, which the caller knows. */
function summaryOf(entries: Entry[]): Summary {
  const times = entries.flatMap((entry) => entry.times).sort();
  const sorted = entries.toSorted(worstFirst);
  return {
    id: "",
    count: 0,
    first_at: times[0] ?? "",
    last_at: times.at(-1) ?? "",
    titles: sorted
      .slice(0, 400)
      .map((entry) => ({ title: nameOf(entry), level: entry.level, count: Math.max(entry.count, 1) })),
    latest: sorted.filter(({ says }) => says === "open" || says === "over").map(nameOf),
  };
}
