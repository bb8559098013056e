import { TierhookError } from "@/lib/base/errors";
import { routeStored } from "@/lib/config/route-stored";
import type { Routing } from "@/lib/config/routing";
import { isStopped } from "@/lib/config/stops";
import type { Explanation } from "@/lib/events/delivery";
import { accountOf, type SubjectRow } from "@/lib/events/scope";

/** All that decides whether a delivery can be sent. */
export interface RoutingKey extends SubjectRow {
  event_seq: number;
  lane_id: number;
  type: string;
}

/** Why a worker would make this delivery a dead letter again without sending it, and what to do about that. */
export function obstacleTo(routing: Routing, delivery: RoutingKey): Explanation | undefined {
  const { name = "", target_key = "" } = routing.lanesById.get(delivery.lane_id) ?? {};
  const subject = { pair: delivery.pair_uid, account: accountOf(delivery) };
  const route = routeStored(routing.configuration, { ...delivery, subject, name, target_key });
  if (!route.target) {
    return { cause: `The target "${name}" no longer gets this event: ${route.reason}.`, next_step: route.remedy };
  }
  if (routing.lanes.get(route.target.target_key)?.state === "disabled") {
    return { cause: `The target "${name}" is disabled.`, next_step: "Enable it, then replay." };
  }
  if (isStopped(routing.stops, delivery.type, route.account)) {
    return { cause: "An emergency stop is in force.", next_step: "Lift it, then replay." };
  }
  return undefined;
}

const MOST_REASONS = 3;

export function cannotReplay(obstacles: Explanation[]): TierhookError {
  const reasons = obstacles.slice(0, MOST_REASONS).map(({ cause, next_step }) => `${cause} ${next_step}`);
  return new TierhookError("conflict", `A replay would send nothing. ${reasons.join(" ")}`);
}
