// Makes one message of some topics, and says what the lane will have told once that arrives.
import { FORMATS } from "@/lib/payload/formats";
import type { Framing } from "@/lib/payload/messages/message";
import { type Entry, summarize } from "@/lib/payload/messages/summary";
import { getsSummaries } from "@/lib/policy/lane/setup";
import { keyOf } from "@/lib/problems/news";
import { budgetOf, isLastPart, spend } from "./budget";
import type { Budget, Situation, Telling, Waiter } from "./item";
import { freshReports, type Topic, windowOf } from "./topics";

/** Of a large digest, only so many events are remembered, and their repeats recognised. */
const MOST_EVENTS_REMEMBERED = 300;

export interface Composed {
  /** The deliveries that it covers. The request is rendered from the first one's event. */
  waiters: Waiter[];
  framing: Framing;
  /** Whether it is about one topic, and otherwise whether about any problem. That decides where it links to. */
  about: "one" | "problems" | "events";
  tellings: Telling[];
  /** Those of them that change what the person believes. They are stored as unsure before the message leaves. */
  unsure: Telling[];
  budgets: Budget[];
  /** By id, the level of each open problem that it names. */
  named: Record<number, string>;
  title: string;
}

/** `released` are all topics that could go now, in this message or another. */
export function compose(parcel: Topic[], released: Topic[], situation: Situation): Composed {
  const { now } = situation;
  const [{ target, lead }] = parcel as [Topic];
  if (!getsSummaries(target)) {
    return { waiters: [lead], framing: {}, about: "one", tellings: [], unsure: [], budgets: [], named: {}, title: "" };
  }
  const entries = new Map(parcel.map((topic) => [entryOf(topic), topic]));
  const { framing, covered, named } = summarize([...entries.keys()], {
    time_zone: target.time_zone,
    limit: FORMATS[target.format].limit?.most,
    isLast: isLastPart(budgetOf(parcel[0] as Topic, situation.budgets), target, released.length, now),
  });
  const topics = covered.map((entry) => entries.get(entry) as Topic);
  const first = topics.reduce((a, b) => (b.lead.delivery.event_seq > a.lead.delivery.event_seq ? b : a)).lead;
  const waiters = [...new Set([first, ...topics.flatMap((topic) => topic.waiters)])];
  if (framing.summary) {
    const members = waiters.map(({ delivery }) => [delivery.event_seq, delivery.slot, delivery.replays]);
    // The time keeps it apart from another installation's.
    const id = keyOf(target.target_key, first.said.occurred_at, members, framing.title, framing.head, framing.level);
    Object.assign(framing.summary, { id: `summary_${id}`, count: waiters.length });
  }

  const problems = topics.filter(({ says }) => says === "open" || says === "over");
  const events = topics.filter(({ says }) => says === "event").slice(0, MOST_EVENTS_REMEMBERED);
  const open = named
    .map((entry) => entries.get(entry) as Topic)
    .filter(({ says, problem }) => says === "open" && problem?.id);
  return {
    waiters,
    framing,
    about: topics.length === 1 ? "one" : problems.length > 0 ? "problems" : "events",
    tellings: [...problems, ...events].map((topic) => tellingOf(topic, now)),
    unsure: problems.filter(changesBelief).map((topic) => tellingOf(topic, now)),
    budgets: spentOn(topics, parcel, released, situation),
    named: Object.fromEntries(open.map(({ problem, level }) => [problem?.id, level])),
    title: framing.title ?? first.said.title,
  };
}

function entryOf(topic: Topic): Entry {
  const { says, level, lead, waiters, problem, isRepeat, told, stillOpen, target } = topic;
  const reports = freshReports(topic);
  const counted = says === "event" ? waiters : reports;
  const { title, line, unrated, isReport, mutable } = lead.said;
  const oneOff = stillOpen.at(-1);
  // The one-off went to this target word for word if it is of the same scope, and privacy strips nothing there.
  const { pair, account } = mutable.subject;
  const isSameScope =
    oneOff?.pair_uid === pair &&
    oneOff.account_provider === (account?.provider ?? null) &&
    oneOff.account_email === (account?.email ?? null);
  const mayName = isSameScope && target.include_paths && target.payload_form === "standard";
  return {
    says,
    level,
    title,
    line,
    unrated,
    seq: lead.delivery.event_seq,
    count: counted.length,
    times: [counted[0] ?? lead, lead].map(({ said }) => said.occurred_at),
    isMore: isRepeat && waiters.some(({ delivery }) => delivery.held === "repeat"),
    remindsSince: says === "open" && waiters.some(({ delivery }) => delivery.reminder) ? problem?.opened_at : undefined,
    endedBy: says === "over" && isReport ? (problem?.closed_by ?? "event") : undefined,
    untold: says === "over" && !isReport && (!told?.open || told.unsure) ? reports.at(-1)?.said : undefined,
    stillOpen: oneOff && { count: stillOpen.length, title: mayName ? oneOff.title : undefined },
  };
}

function tellingOf(topic: Topic, now: number): Telling {
  const { key, says, problem, level, lead, told, isRepeat, waiters } = topic;
  // A job that fails every six minutes repeats itself too, though no window of five ever holds it.
  const isSoon = says === "open" && freshReports(topic).length > 0 && now < (told?.told_at ?? 0) + 2 * windowOf(topic);
  const isStreak = isRepeat && (isSoon || waiters.some(({ delivery }) => delivery.held === "repeat"));
  // A replay of an old report takes nothing back: reminders go on at the level, and in the words, of the newer one.
  const newer = told?.open && says === "open" && told.event_seq > lead.delivery.event_seq ? told : undefined;
  return {
    topic: key,
    open: says === "open",
    problem_id: problem?.id ?? null,
    level: newer?.level ?? level,
    event_seq: newer?.event_seq ?? lead.delivery.event_seq,
    told_at: now,
    unsure: false,
    repeats: isStreak ? Math.min((told?.repeats ?? 0) + 1, 30) : 0,
  };
}

function changesBelief({ says, told, problem, level }: Topic): boolean {
  const escalates = level === "urgent" && told?.level !== "urgent";
  return told?.open !== (says === "open") || told.problem_id !== (problem?.id ?? null) || escalates;
}

/** A message with urgent news spends only the budgets of that. */
function spentOn(topics: Topic[], parcel: Topic[], released: Topic[], { now, budgets }: Situation): Budget[] {
  const urgent = topics.filter(({ level }) => level === "urgent");
  const payers = new Map(
    (urgent.length > 0 ? urgent : topics).map((topic) => [budgetOf(topic, budgets).sender, topic]),
  );
  const [sent, meant] = [new Set(topics), new Set(parcel)];
  // What the lesser budget held before it became urgent says nothing of an urgent storm.
  const byBudget = ({ waiters, level }: Topic): boolean =>
    waiters.some(({ delivery, said }) => delivery.held === "budget" && (level !== "urgent" || said.level === level));
  return [...payers].map(([sender, payer]) => {
    const ready = released.filter((topic) => budgetOf(topic, budgets).sender === sender);
    return spend(budgetOf(payer, budgets), payer.target, {
      now,
      topics: ready.length,
      wasHeld: ready.some(byBudget),
      goesOn: ready.some((topic) => !sent.has(topic) && (meant.has(topic) || byBudget(topic))),
    });
  });
}
