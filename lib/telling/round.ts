// One look at all that waits in a lane: what is held, what no message needs, and which messages go next.
import { RANKS, type Rank } from "@/lib/policy/lane/delivery";
import { getsSummaries } from "@/lib/policy/lane/setup";
import { type Verdict, verdictHeld, verdictUnneeded } from "@/lib/policy/verdict";
import { type Composed, compose } from "./compose";
import type { Situation, Waiter } from "./item";
import { rulingOn } from "./stages";
import { type Topic, topicsOf, wasHeld } from "./topics";

/** So few are better read one by one, even after an outage. */
const FEW = 3;
/** So many different events at once are a backlog, however young they are. */
const MANY = 100;
const LATE_MS = 60_000;
/** A mute may be lifted, or another target may fail, at any moment. */
const LOOK_AGAIN_MS = 1000;
/** So that no statement is long. The next round sees to the rest. */
const MOST_VERDICTS = 2500;

export interface Round {
  messages: (Composed & { rank: Rank })[];
  verdicts: Verdict[];
  /** The ranks that have a message ready besides those. */
  waiting: Rank[];
  next_due_at: number | null;
}

export interface Limits {
  /** How many requests of each rank could start now. A round gives those of one rank. */
  may: Record<Rank, number>;
  /** Whether a topic must be left alone: a message on it is on its way, or its latest news has yet to be read. */
  isBusy(topic: Topic): boolean;
}

export function planRound(waiters: Waiter[], situation: Situation, { may, isBusy }: Limits): Round {
  const { now, resting } = situation;
  const topics = topicsOf(waiters, situation).filter((topic) => !isBusy(topic));
  for (const topic of topics) topic.ruling = rulingOn(topic, situation);
  holdSharedEnds(topics);

  const free = topics.filter(({ ruling }) => !ruling);
  // On a resting lane, a retry is due whenever the lane may try.
  const released = free.filter((topic) => resting || retryAt(topic) <= now);
  // What is urgent takes all of a resting lane's tries, and the rest then go with its probes.
  const triesAhead = resting && !released.some(isUrgent);
  const parcels = parcelsOf(released, situation).map((parcel) => ({ parcel, rank: rankOf(parcel, triesAhead) }));
  const rank = parcels.find((one) => may[one.rank] > 0)?.rank;
  const next = rank ? parcels.filter((one) => one.rank === rank).slice(0, may[rank]) : [];
  const messages = next.map((one) => ({
    rank: one.rank,
    ...compose(withRiders(one.parcel, topics, now), released, situation),
  }));

  // A delivery may be in two topics. The first decides, or each round would undo the last.
  const decided = new Set(messages.flatMap((message) => message.waiters));
  const needed = new Set(topics.filter(({ ruling }) => !ruling || "hold" in ruling).flatMap((topic) => topic.waiters));
  const verdicts: Verdict[] = [];
  let next_due_at = Infinity;
  for (const topic of topics) {
    const { ruling } = topic;
    if (!ruling) {
      if (!resting && retryAt(topic) > now) next_due_at = Math.min(next_due_at, retryAt(topic));
      continue;
    }
    if ("hold" in ruling) {
      const mayEndEarly = ruling.hold === "mute" || ruling.hold === "delay";
      next_due_at = Math.min(next_due_at, ruling.until, mayEndEarly ? now + LOOK_AGAIN_MS : Infinity);
    }
    for (const waiter of topic.waiters) {
      const { delivery } = waiter;
      if (decided.has(waiter) || verdicts.length >= MOST_VERDICTS || ("drop" in ruling && needed.has(waiter))) continue;
      decided.add(waiter);
      if ("drop" in ruling) verdicts.push(verdictUnneeded(delivery, ruling.drop));
      else if (delivery.held !== ruling.hold || delivery.retrying || Math.abs(delivery.due_at - ruling.until) > 1) {
        verdicts.push(verdictHeld(delivery, ruling.hold, ruling.until));
      }
    }
  }
  return {
    messages,
    verdicts,
    waiting: RANKS.filter((of) => parcels.some((one) => one.rank === of && !next.includes(one))),
    next_due_at: next_due_at === Infinity ? null : next_due_at,
  };
}

/** One delivery carries the ends of several problems, so they are told together, when the last of them may be. */
function holdSharedEnds(topics: Topic[]): void {
  const holds = new Map<Waiter, { until: number } & NonNullable<Topic["ruling"]>>();
  for (const { says, lead, ruling } of topics) {
    if (says === "over" && ruling && "hold" in ruling && ruling.until > (holds.get(lead)?.until ?? 0))
      holds.set(lead, ruling);
  }
  for (const topic of topics) {
    if (topic.ruling && "drop" in topic.ruling) continue;
    if (topic.says === "over") topic.ruling = holds.get(topic.lead) ?? topic.ruling;
  }
}

/** 0 unless all of it has failed, and waits for a retry. */
function retryAt({ waiters }: Topic): number {
  return waiters.reduce((first, { delivery }) => Math.min(first, delivery.retrying ? delivery.due_at : 0), Infinity);
}

const isUrgent = ({ level }: Topic): boolean => level === "urgent";
const isReminder = ({ waiters }: Topic): boolean => waiters.some(({ delivery }) => delivery.reminder);
const commitOf = ({ lead }: Topic): number => lead.delivery.created_at;

/**
 * The topics that share each message, the most pressing message first. Problems of one request share one, and other
 * events go as themselves. But what was held, or has piled up, goes as one summary, and the urgent as another.
 */
function parcelsOf(released: Topic[], { now, resting }: Situation): Topic[][] {
  const isLate = ({ waiters, isAskedFor }: Topic): boolean =>
    resting || isAskedFor || waiters.some(({ delivery }) => delivery.retrying || delivery.due_at < now - LATE_MS);
  const goesAlone = (topic: Topic): boolean =>
    !getsSummaries(topic.target) || (!topic.target.collapse_seconds && topic.says === "event" && !wasHeld(topic));
  const hasPiledUp = (all: Topic[]): boolean =>
    all.some((topic) => wasHeld(topic) || isReminder(topic)) ||
    all.filter(isLate).length > FEW ||
    all.filter(({ says }) => says === "event").length > MANY;
  const piledUp = [false, true].map((urgent) =>
    hasPiledUp(released.filter((one) => isUrgent(one) === urgent && !goesAlone(one))),
  );

  const parcels = new Map<string, Topic[]>();
  const pressure = (topic: Topic): number => (isUrgent(topic) ? 2 : topic.says === "event" ? 0 : 1);
  for (const topic of released.toSorted((a, b) => pressure(b) - pressure(a))) {
    const { request } = topic.lead.said;
    let id = topic.says === "event" ? topic.key : `${request} ${commitOf(topic)}`;
    if (!goesAlone(topic) && piledUp[Number(isUrgent(topic))]) id = `${request} summary ${isUrgent(topic)}`;
    if (!parcels.has(id)) parcels.set(id, []);
    parcels.get(id)?.push(topic);
  }
  return [...parcels.values()];
}

/** On a resting lane, a priority event that is not urgent goes ahead only for its first attempt. */
function rankOf(parcel: Topic[], triesAhead: boolean): Rank {
  if (parcel.some(isUrgent)) return "urgent";
  const isUntried = ({ lead: { delivery } }: Topic): boolean => delivery.priority && !delivery.retrying;
  return triesAhead && parcel.some(isUntried) ? "priority" : "ordinary";
}

/** A message takes along what the budget holds of the same request, and repeats that go on and on join other repeats. */
function withRiders(parcel: Topic[], topics: Topic[], now: number): Topic[] {
  const [first] = parcel as [Topic];
  const commits = new Set(parcel.filter(({ says }) => says !== "event").map(commitOf));
  const hasRepeats = parcel.some((topic) => topic.isRepeat && wasHeld(topic));
  const rides = (topic: Topic): boolean => {
    const { ruling, lead, says, told, isRepeat } = topic;
    if (!ruling || "drop" in ruling || lead.said.request !== first.lead.said.request) return false;
    if (ruling.hold === "budget") return says !== "event" && commits.has(commitOf(topic));
    const hasHadWindow = !!told?.repeats && now >= told.told_at + topic.target.collapse_seconds * 1000;
    return ruling.hold === "repeat" && hasRepeats && isRepeat && hasHadWindow && isUrgent(topic) === isUrgent(first);
  };
  return [...parcel, ...topics.filter(rides)];
}
