import type { EffectiveTarget } from "@/lib/config/fields";
import { routeStored } from "@/lib/config/route-stored";
import { isStopped, type LaneEntry, type Routing } from "@/lib/config/routing";
import type { Subject } from "@/lib/events/scope";
import { type Verdict, verdictMoved, verdictUnsent, type Waiting } from "./verdict";

export interface Routable extends Waiting {
  type: string;
  subject: Subject;
  aged_from: number;
}

export function isExpired(delivery: Routable, target: EffectiveTarget, now: number): boolean {
  return now > delivery.aged_from + target.max_age_seconds * 1000;
}

/** Resolves the lane's name afresh in the event's scope: the target to send to, or why it is not sent from here. */
export function destinationOf(
  routing: Routing,
  lane: LaneEntry,
  delivery: Routable,
  now: number,
): { target: EffectiveTarget } | { verdict: Verdict } {
  const { event_seq, type, subject } = delivery;
  const route = routeStored(routing.configuration, {
    event_seq,
    type,
    subject,
    name: lane.name,
    target_key: lane.target_key,
  });
  if (!route.target) return { verdict: verdictUnsent(delivery, route.category) };
  const { target } = route;
  const home = routing.lanes.get(target.target_key) ?? lane;
  if (home.id !== lane.id) return { verdict: verdictMoved(delivery, home.id, now) };
  if (lane.state === "disabled") return { verdict: verdictUnsent(delivery, "target_disabled") };
  if (isStopped(routing.stops, delivery.type, route.account)) return { verdict: verdictUnsent(delivery, "stopped") };
  if (isExpired(delivery, target, now)) return { verdict: verdictUnsent(delivery, "expired") };
  return { target };
}
