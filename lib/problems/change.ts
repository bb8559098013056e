// How news changes the rows of problems. Times are epoch milliseconds.
import type { IncomingEvent } from "@/lib/events/event";
import type { AccountRef } from "@/lib/events/scope";
import { partsOf } from "@/lib/payload/messages/message";
import { type Ending, type News, type ProblemLevel, textIn } from "./news";

/** One that opens again so soon after its end is the same problem. */
const REOPENS_WITHIN_MS = 5 * 60_000;
/** Events are stamped as they arrive, a moment before the commit that stores them. */
const BEFORE_COMMIT_MS = 1000;

/** A row of `problems`, which has a comment on each column. */
export interface Problem {
  key: string;
  generation: number;
  sender: string;
  source_id: string | null;
  watch_id: string | null;
  lane_id: number | null;
  pair_uid: string | null;
  account_provider: string | null;
  account_email: string | null;
  own: boolean;
  one_off: boolean;
  level: ProblemLevel;
  event: string;
  title: string;
  message: string | null;
  link: string | null;
  opened_at: number;
  last_at: number;
  news_at: number;
  count: number;
  reopened: boolean;
  acknowledged_at: number | null;
  closed_at: number | null;
  closed_by: "event" | "operator" | "lapse" | "removal" | null;
  /** The event that last opened or closed it. */
  turn_seq: number;
  audience: number[];
  for_people: boolean;
  /** Absent until it is stored. */
  id?: number;
  /** Another after each write of the row. */
  version?: string;
}

/**
 * What an event is to a problem. `restated`: a report in which Alertmanager says nothing new. `sequel`: good news
 * that leaves the problem open, as its sender's first after a one-off does. `stale`: it occurred before the problem's latest news.
 */
export type EventRole = "report" | "restated" | "end" | "sequel" | "stale";

/** An event that has just been stored. */
export interface Noted {
  seq: number;
  event: IncomingEvent;
  news: News;
  /** The account that it was routed under, and the lanes of the people's targets that it went to. */
  account: AccountRef | null;
  people: number[];
  pairLabel?: string;
}

/** The problems that some events are about, and what those events change. */
export class Ledger {
  readonly links: { event_seq: number; problem: Problem; role: EventRole }[] = [];
  /** The ids of stored problems that have become urgent. */
  readonly escalated: number[] = [];
  /** The senders that have more problems open than before. */
  readonly grown = new Set<string>();
  readonly #latest: Map<string, Problem>;
  /** Each row that has changed, with its latest report if there was one. Only that one's words are worked out. */
  readonly #changed = new Map<Problem, Noted | undefined>();

  constructor(
    stored: Problem[],
    private readonly now: number,
  ) {
    this.#latest = new Map(stored.map((problem) => [problem.key, { ...problem }]));
  }

  note(noted: Noted): void {
    const { report, ends, good, sender } = noted.news;
    if (report) this.#report(noted, report);
    for (const [index, ending] of ends.entries()) this.#end(noted, ending, index === 0);
    if (!good) return;
    for (const problem of this.#latest.values()) {
      if (!awaitsSequel(problem, sender)) continue;
      problem.audience = [];
      this.#link(noted, problem, "sequel");
    }
  }

  changed(): Problem[] {
    return [...this.#changed].map(([problem, report]) =>
      report ? { ...problem, ...originOf(report), ...wordsOf(report) } : problem,
    );
  }

  #report(noted: Noted, { key, level, one_off }: NonNullable<News["report"]>): void {
    const { now } = this;
    const { event, news, seq } = noted;
    const known = this.#latest.get(key);
    const at = Date.parse(event.occurred_at);
    if (known && this.#isStale(known, at)) {
      this.#link(noted, known, "stale");
      return;
    }

    const goesOn = known && (known.closed_at === null || now - known.closed_at < REOPENS_WITHIN_MS);
    const problem = goesOn ? known : opened(key, news.sender, one_off, known, now);
    const opens = !goesOn || problem.closed_at !== null;
    const escalates = goesOn && level === "urgent" && problem.level !== "urgent";
    const isRestated = !opens && level === problem.level && news.restates;
    if (opens) this.grown.add(news.sender);
    if (escalates && problem.id) this.escalated.push(problem.id);
    if (problem.acknowledged_at && (escalates || wordsOf(noted).title !== problem.title))
      problem.acknowledged_at = null;

    Object.assign(problem, {
      level,
      event: event.type,
      last_at: now,
      news_at: this.#newsTime(problem, at),
      count: problem.count + 1,
      reopened: problem.reopened || problem.closed_by === "event",
      closed_at: null,
      closed_by: null,
      turn_seq: opens ? seq : problem.turn_seq,
      audience: problem.audience.concat(noted.people.filter((lane) => !problem.audience.includes(lane))),
      for_people: Boolean(problem.for_people) || noted.people.length > 0,
    });
    this.#latest.set(key, problem);
    this.#changed.set(problem, noted);
    this.#link(noted, problem, isRestated ? "restated" : "report");
  }

  /** Good news for a problem that is closed already still ends it for those who have had no end yet. */
  #end(noted: Noted, { key, earlierMs = 0, after }: Ending, isMain: boolean): void {
    const problem = this.#latest.get(key);
    if (!problem || (after && problem.closed_at === null && problem.event !== after)) return;
    const at = Date.parse(noted.event.occurred_at);
    if (this.#isStale(problem, earlierMs ? Math.min(at, this.now) - earlierMs : at)) {
      if (isMain) this.#link(noted, problem, "stale");
      else if (problem.closed_at === null) this.#link(noted, problem, "sequel");
      return;
    }
    const left = problem.audience.filter((lane) => !noted.people.includes(lane));
    const isNews = problem.closed_by !== "event" || left.length < problem.audience.length;
    Object.assign(problem, {
      news_at: this.#newsTime(problem, at - earlierMs),
      closed_at: problem.closed_at ?? this.now,
      closed_by: "event",
      turn_seq: isNews ? noted.seq : problem.turn_seq,
      audience: left,
    });
    if (isNews) this.#link(noted, problem, "end");
    else this.#touch(problem);
  }

  /** If the latest news is from the future, the clock has been set back, and times tell nothing. */
  #isStale({ news_at }: Problem, at: number): boolean {
    return at < news_at && news_at <= this.now;
  }

  /** A time in the future counts as the time of arrival. */
  #newsTime({ news_at }: Problem, at: number): number {
    return at <= this.now ? at : Math.min(this.now, Math.max(news_at, this.now - BEFORE_COMMIT_MS));
  }

  #link({ seq }: Noted, problem: Problem, role: EventRole): void {
    this.links.push({ event_seq: seq, problem, role });
    this.#touch(problem);
  }

  #touch(problem: Problem): void {
    this.#changed.set(problem, this.#changed.get(problem));
  }
}

export function awaitsSequel({ one_off, closed_at, audience, sender }: Problem, from: string): boolean {
  return one_off && closed_at === null && audience.length > 0 && sender === from;
}

/** Its first report fills in the rest. Who had no end of the one before it gets this one's. */
function opened(key: string, sender: string, one_off: boolean, before: Problem | undefined, now: number): Problem {
  const generation = (before?.generation ?? 0) + 1;
  const start = { opened_at: now, news_at: 0, count: 0, reopened: false, acknowledged_at: null };
  return { key, generation, sender, one_off, ...start, audience: before?.audience ?? [] } as Problem;
}

/** Tierhook's own events name their subject in `source.alert`, such as `watch:<id>` or `target:<lane>`. */
function originOf({ event, news, account }: Noted): Partial<Problem> {
  const isTierhooks = event.about !== undefined;
  const [kind, id = null] = isTierhooks ? (textIn(event.source, "alert") ?? "").split(":") : [];
  return {
    source_id: news.source_id,
    watch_id: kind === "watch" ? id : null,
    lane_id: id && kind !== "watch" ? Number(id) : null,
    pair_uid: event.subject.pair,
    account_provider: account?.provider ?? null,
    account_email: account?.email.toLowerCase() ?? null,
    own: isTierhooks && news.source_id === null,
  };
}

function wordsOf({ event, pairLabel }: Noted): Pick<Problem, "title" | "message" | "link"> {
  const { title, text } = partsOf({ ...event, pairLabel });
  return { title, message: text || null, link: event.link ?? null };
}
