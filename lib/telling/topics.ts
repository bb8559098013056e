// Sorts what waits in a lane into topics, and works out for each the difference between what was told and how things stand.
import type { EffectiveTarget } from "@/lib/config/fields";
import type { HoldReason, Unneeded } from "@/lib/events/delivery";
import type { EventLevel } from "@/lib/events/wording";
import { getsSummaries } from "@/lib/policy/lane/setup";
import type { EventRole } from "@/lib/problems/change";
import type { ProblemNow, Situation, Telling, Waiter } from "./item";

/** Why a topic is not told now: it waits, or no message needs it. */
export type Ruling = { hold: HoldReason; until: number } | { drop: Unneeded };

/** One problem, or one other event and its repeats. */
export interface Topic {
  key: string;
  /** Oldest first. A message on the topic covers them all. */
  waiters: Waiter[];
  /** The one whose words are used. */
  lead: Waiter;
  target: EffectiveTarget;
  /** `outdated` is good news that someone has replayed, of a problem that is open again. */
  says: "open" | "over" | "outdated" | "event";
  level: EventLevel;
  problem?: ProblemNow;
  told?: Telling;
  /** The person has had this already. */
  isRepeat: boolean;
  /** Someone has replayed or back-filled it, so it is sent whatever was told before. */
  isAskedFor: boolean;
  /** For good news: its sender's one-offs that the person has heard of, and that are still open. */
  stillOpen: ProblemNow[];
  ruling?: Ruling;
}

const roleIn = (key: string, { said }: Waiter): EventRole | undefined =>
  said.links.find((link) => link.key === key)?.role;
const isReplay = ({ delivery }: Waiter): boolean => delivery.replays > 0;
export const wasHeld = ({ waiters }: Topic): boolean => waiters.some(({ delivery }) => delivery.held);

/** A person who may believe that the problem is open is owed its end. */
export const mayBelieveOpen = ({ told, problem }: Pick<Topic, "told" | "problem">): boolean =>
  told ? told.open || told.unsure : !!problem?.told_elsewhere;

/** Reports that add something: not reminders, nor what Alertmanager only restates. */
export function freshReports({ key, waiters }: Topic): Waiter[] {
  const adds = (one: Waiter): boolean => isReplay(one) || (roleIn(key, one) ?? "report") === "report";
  return waiters.filter((one) => one.said.isReport && !one.delivery.reminder && adds(one));
}

/** While repeats go on, each window is twice as long as the last, up to an hour. In milliseconds. */
export function windowOf({ target: { collapse_seconds }, told }: Topic): number {
  return 1000 * Math.min(collapse_seconds * 2 ** (told?.repeats ?? 0), Math.max(collapse_seconds, 3600));
}

/** `waiters` come oldest first. */
export function topicsOf(waiters: Waiter[], situation: Situation): Topic[] {
  const reported = new Set(waiters.filter(({ said }) => said.isReport).map(({ said }) => said.topic));
  const hasHeard = (key: string): boolean =>
    reported.has(key) || mayBelieveOpen({ told: situation.tellings.get(key), problem: situation.problems.get(key) });
  const byKey = new Map<string, Waiter[]>();
  for (const waiter of waiters) {
    for (const key of keysOf(waiter, hasHeard)) {
      if (!byKey.has(key)) byKey.set(key, []);
      byKey.get(key)?.push(waiter);
    }
  }
  const topics = [...byKey].map(([key, all]) => oneByOne(topicOf(key, all, situation, hasHeard)));
  // An end that one topic has yet to tell must not be settled with a message on another.
  const ends = new Set(topics.filter(({ says, ruling }) => says === "over" && !ruling).map(({ lead }) => lead));
  for (const topic of topics) topic.waiters = topic.waiters.filter((one) => one === topic.lead || !ends.has(one));
  return topics;
}

/** A clean sync can end several problems, and then belongs to each that the lane has heard of. */
function keysOf({ said, target, delivery }: Waiter, hasHeard: (key: string) => boolean): string[] {
  // A scope may have given the target a format for programs.
  if (!getsSummaries(target)) return [`${delivery.event_seq}-${delivery.slot}`];
  const ended = said.links.filter(({ key, role }) => role === "end" && hasHeard(key)).map(({ key }) => key);
  return ended.length > 0 ? ended : [said.topic];
}

function topicOf(key: string, waiters: Waiter[], situation: Situation, hasHeard: (key: string) => boolean): Topic {
  const current = waiters.filter((one) => isReplay(one) || roleIn(key, one) !== "stale");
  const newest = current.at(-1) ?? (waiters.at(-1) as Waiter);
  const { target, said } = newest;
  const told = situation.tellings.get(key);
  const isAskedFor = waiters.some(isReplay);
  const stillOpen = said.links
    .filter((link) => link.role === "sequel" && hasHeard(link.key))
    .flatMap((link) => situation.problems.get(link.key) ?? [])
    .filter(({ closed_at }) => closed_at === null);
  const level = stillOpen.length > 0 ? "info" : said.level;
  const topic: Topic = {
    key,
    waiters,
    lead: newest,
    target,
    says: "event",
    level,
    told,
    isRepeat: false,
    isAskedFor,
    stillOpen,
  };
  const dropped = (drop: Unneeded): Topic => ({ ...topic, ruling: { drop } });
  if (!getsSummaries(target)) return topic;
  if (current.length === 0) return dropped("outdated");

  const report = current.findLast((one) => one.said.isReport);
  const problem = situation.problems.get(key) ?? (report && assumed(newest));
  if (problem?.closed_at === null) {
    if (report) return opened({ ...topic, problem, lead: report, stillOpen: [] });
    return isAskedFor ? { ...topic, says: "outdated", level: "info" } : dropped("outdated");
  }
  if (!problem || !hasHeard(key)) {
    if (said.wanted || isAskedFor || stillOpen.length > 0) return { ...topic, isRepeat: !!told && !isAskedFor };
    return dropped(told ? "already_told" : "never_told");
  }
  const over: Topic = { ...topic, problem, says: "over", level: stillOpen.length > 0 ? "info" : "good" };
  if (!said.isReport || isAskedFor) return over;
  // The target's `events` do not cover the good news, or there was none. A problem that came and went is still told.
  const knows = told?.open && !told.unsure;
  return problem.closed_by === "event" && !knows ? over : dropped("problem_closed");
}

function opened(topic: Topic & { problem: ProblemNow }): Topic {
  const { problem, told, lead, waiters, isAskedFor } = topic;
  const level = lead.said.level === "urgent" && problem.level === "urgent" ? "urgent" : "problem";
  const knows = !!told?.open && !told.unsure && told.problem_id === (problem.id ?? null);
  const isRepeat = knows && !isAskedFor && (level !== "urgent" || told.level === "urgent");
  // A reminder is needless if another message has gone since it was queued.
  const reminds = waiters.some(({ delivery }) => delivery.reminder && delivery.aged_from >= (told?.told_at ?? 0));
  const ruling =
    isRepeat && !reminds && freshReports(topic).length === 0 ? ({ drop: "already_told" } as const) : undefined;
  return { ...topic, says: "open", level, isRepeat, ruling };
}

/** An event from before problems were kept has no row, so the newest news of its topic says how things stand. */
function assumed({ said, delivery: { created_at } }: Waiter): ProblemNow {
  const closed = said.isReport
    ? { closed_at: null, closed_by: null }
    : ({ closed_at: created_at, closed_by: "event" } as const);
  return { level: said.level === "urgent" ? "urgent" : "problem", opened_at: created_at, ...closed };
}

/** A target that does not collapse gets each report and each event as a message, unless they were held or the level has changed. */
function oneByOne(topic: Topic): Topic {
  const { waiters, says, lead, target } = topic;
  if (target.collapse_seconds || topic.ruling || says === "over" || wasHeld(topic)) return topic;
  const first = says === "open" ? freshReports(topic)[0] : waiters.find((one) => roleIn(topic.key, one) !== "stale");
  if (!first || first.said.level !== lead.said.level) return topic;
  return { ...topic, lead: first, waiters: waiters.slice(0, waiters.indexOf(first) + 1) };
}
