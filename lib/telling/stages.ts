// A topic passes these stages in a line. The first that has something against it holds it or drops it.
import type { EffectiveTarget } from "@/lib/config/fields";
import { lanesOf } from "@/lib/config/lanes";
import { isForPerson } from "@/lib/config/person";
import { getsSummaries } from "@/lib/policy/lane/setup";
import { mutedUntil } from "@/lib/problems/mutes";
import { budgetOf, spentUntil } from "./budget";
import type { Situation } from "./item";
import { isQuiet, quietEnd } from "./quiet-hours";
import { freshReports, mayBelieveOpen, type Ruling, type Topic, windowOf } from "./topics";

type Stage = (topic: Topic, situation: Situation) => Ruling | undefined;

const DAY_MS = 86_400_000;

/** What a person is spared, unless someone has asked for the delivery. */
const SPARING: Stage[] = [mute, acknowledgement, delay];
const SPACING: Stage[] = [quietHours, repeats, budget];

export function rulingOn(topic: Topic, situation: Situation): Ruling | undefined {
  if (topic.ruling || !getsSummaries(topic.target)) return topic.ruling;
  for (const stage of isForPerson(topic.target) && !topic.isAskedFor ? [...SPARING, ...SPACING] : SPACING) {
    const ruling = stage(topic, situation);
    if (ruling) return ruling;
  }
  return undefined;
}

function mute(topic: Topic, { mutes, routing }: Situation): Ruling | undefined {
  const { lead, problem, says, target } = topic;
  const { mutable } = lead.said;
  // An end has a title of its own, and is muted with its problem.
  const title = [mutable.title, problem?.title].join("\n");
  const what = { ...mutable, title, problem_id: problem?.id, watch_id: problem?.watch_id };
  const until = mutedUntil(mutes, what, routing.configuration, target.name);
  if (!until) return undefined;
  return says === "open" || (says === "over" && mayBelieveOpen(topic)) ? { hold: "mute", until } : { drop: "muted" };
}

function acknowledgement(topic: Topic, { now }: Situation): Ruling | undefined {
  const at = topic.problem?.acknowledged_at;
  if (!at || topic.says !== "open") return undefined;
  const onlyReminds = topic.waiters.every(({ delivery }) => delivery.reminder);
  const isSpared = topic.isRepeat && (now < at + DAY_MS || freshReports(topic).length === 0);
  return onlyReminds || isSpared ? { drop: "acknowledged" } : undefined;
}

function delay(topic: Topic, situation: Situation): Ruling | undefined {
  const { target, says, problem, told, lead, level } = topic;
  if (!target.delay_seconds || (says === "open" && told?.open && told.problem_id === problem?.id)) return undefined;
  if (says === "over") return mayBelieveOpen(topic) ? undefined : { drop: "not_lasting" };
  if (problem?.acknowledged_at) return { drop: "acknowledged" };
  const followsToldOneOff = lead.said.links.some(
    ({ key, role }) => role === "sequel" && situation.tellings.get(key)?.open,
  );
  if (followsToldOneOff) return undefined;

  const others = othersOf(topic, situation);
  if (others.length > 0 && others.every(({ stuck }) => stuck)) return undefined;
  // While quiet hours hold it at all the others, nobody can react to it.
  const arrived = (topic.waiters[0] ?? lead).delivery.created_at;
  const isNight = level !== "urgent" && others.length > 0 && others.every((other) => isQuiet(other.target, arrived));
  const morning = isNight ? Math.min(...others.map((other) => quietEnd(other.target, arrived))) : 0;
  const until = Math.max(problem?.opened_at ?? arrived, morning) + target.delay_seconds * 1000;
  // An event that is about no problem waits only to see whether the others fail.
  if (says !== "open" && (others.length === 0 || situation.now >= until)) return { drop: "not_lasting" };
  return situation.now < until ? { hold: "delay", until } : undefined;
}

/** The targets for people, without a delay, that the event also went to. */
function othersOf({ lead }: Topic, { siblings, routing }: Situation): { target: EffectiveTarget; stuck: boolean }[] {
  const rows = siblings.get(lead.delivery.event_seq) ?? [];
  return rows.flatMap(({ lane_id, stuck }) => {
    const { target } = lanesOf(routing.configuration).get(routing.lanesById.get(lane_id)?.target_key ?? "") ?? {};
    return target && isForPerson(target) && !target.delay_seconds ? { target, stuck } : [];
  });
}

function quietHours({ target, level }: Topic, { now }: Situation): Ruling | undefined {
  return level !== "urgent" && isQuiet(target, now) ? { hold: "quiet_hours", until: quietEnd(target, now) } : undefined;
}

function repeats(topic: Topic, { now }: Situation): Ruling | undefined {
  const { target, says, problem, told, isRepeat, isAskedFor, waiters } = topic;
  const windowMs = target.collapse_seconds * 1000;
  let until = 0;
  // What has come back once must stay away for a window before its end is believed.
  if (says === "over" && problem?.reopened && !isAskedFor) until = (problem.closed_at ?? 0) + windowMs;
  if (isRepeat && told && !waiters.some(({ delivery }) => delivery.reminder)) {
    until = told.told_at + windowOf(topic);
  }
  return windowMs > 0 && now < until ? { hold: "repeat", until } : undefined;
}

function budget(topic: Topic, { now, budgets }: Situation): Ruling | undefined {
  const until = topic.target.collapse_seconds ? spentUntil(budgetOf(topic, budgets), topic.target) : 0;
  return now < until ? { hold: "budget", until } : undefined;
}
