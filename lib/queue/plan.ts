import { hash } from "node:crypto";
import { memoize } from "@/lib/base/memoize";
import { configuredLabel } from "@/lib/config/configuration";
import type { EffectiveTarget } from "@/lib/config/fields";
import { isForPerson } from "@/lib/config/person";
import { routeEvent } from "@/lib/config/route-event";
import { isStopped, type Routing } from "@/lib/config/routing";
import type { IncomingEvent } from "@/lib/events/event";
import { belowLevel, hasPriority } from "@/lib/events/level";
import type { AccountRef } from "@/lib/events/scope";
import { conditionsOn } from "@/lib/payload/condition";
import type { News } from "@/lib/problems/news";

/** Where an event goes, and why not elsewhere. Events that go alike share one plan. */
export interface EventPlan {
  /** A hash of the rest, and the id of its row in `routings`. */
  id: string;
  account: AccountRef | null;
  deliveries: { lane_id: number; schema_version: number }[];
  /** Those of its lanes whose targets are for people. */
  people: number[];
  priority: boolean;
  /** Under an emergency stop, its deliveries begin as dead letters. */
  stopped: boolean;
  /** Its lanes that have a `max_backlog`. */
  caps: Cap[];
  explanation: { passed_over: { name: string; reason: string }[]; notes: string[] };
  /** Set once its row in `routings` is committed. Sending that again with each commit slows ingest by a tenth. */
  stored?: true;
}

export interface PlannedEvent {
  event: IncomingEvent;
  plan: EventPlan;
  news?: News;
  /** Set once it is stored. */
  seq?: number;
}

export interface Cap {
  laneId: number;
  maxBacklog: number;
  overflow: EffectiveTarget["overflow"];
}

const MOST_PLANS = 10_000;
const plansOf = memoize((_: Routing) => new Map<string, EventPlan>());

interface Circumstances {
  /** A reason for which no target gets the event. */
  withheld?: string;
  /** For good news: the names of the targets that have heard of the problem. */
  audience?: Set<string | undefined>;
}

export function planEvent(
  routing: Routing,
  event: IncomingEvent,
  { withheld, audience }: Circumstances = {},
): EventPlan {
  const { type, subject } = event;
  const route = routeEvent(routing.configuration, type, subject);
  const holds = conditionsOn(event, configuredLabel(routing.configuration, subject.pair));
  const objections = route.targets.map((target) => objection(routing, target, event, holds, audience) ?? withheld);

  const plans = plansOf(routing);
  if (plans.size > MOST_PLANS) plans.clear();
  const priority = hasPriority(event);
  const key = [type, priority, subject.pair, subject.account?.provider, subject.account?.email, ...objections].join(
    "\0",
  );
  const known = plans.get(key);
  if (known) return known;

  const plan: EventPlan = {
    id: "",
    account: route.account,
    deliveries: [],
    people: [],
    priority,
    stopped: isStopped(routing.stops, type, route.account),
    caps: [],
    explanation: { passed_over: [...route.passed_over], notes: route.notes },
  };
  for (const [index, target] of route.targets.entries()) {
    const { name, target_key, schema_version, max_backlog, overflow } = target;
    const reason = objections[index];
    const laneId = routing.lanes.get(target_key)?.id;
    if (laneId === undefined) throw new Error(`The target ${target_key} has no lane.`);
    if (reason) plan.explanation.passed_over.push({ name, reason });
    else plan.deliveries.push({ lane_id: laneId, schema_version });
    if (!reason && isForPerson(target)) plan.people.push(laneId);
    if (!reason && max_backlog) plan.caps.push({ laneId, maxBacklog: max_backlog, overflow });
  }
  const content = JSON.stringify([plan.deliveries, plan.priority, plan.stopped, plan.explanation]);
  plan.id = hash("sha256", content, "base64url").slice(0, 16);
  plans.set(key, plan);
  return plan;
}

/** Why a target that takes this type of event does not get this one. */
function objection(
  routing: Routing,
  target: EffectiveTarget,
  event: IncomingEvent,
  holds: (target: EffectiveTarget) => boolean,
  audience: Circumstances["audience"],
): string | undefined {
  if (routing.lanes.get(target.target_key)?.state === "disabled") return "the target is disabled";
  if (event.about === target.target_key) return "the event is about this target";
  if (audience?.has(target.name) && isForPerson(target)) return undefined;
  if (!holds(target)) return `its condition did not hold: ${target.when}`;
  return belowLevel(target.min_level, event, isForPerson(target));
}
