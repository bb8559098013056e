import { routeEvent } from "@/lib/config/route-event";
import { TierhookError } from "@/lib/errors";
import { accountOf, type SubjectRow } from "@/lib/events/subject";
import type { Routing } from "@/lib/routing/current";
import { isStopped } from "@/lib/routing/stops";
import type { Explanation } from "./schemas";

/** All that decides whether a delivery can be sent. */
export interface Way extends SubjectRow {
  lane_id: number;
  type: string;
}

/** Why a worker would make this delivery a dead letter again without sending it, and what to do about that. */
export function obstacleTo(routing: Routing, way: Way): Explanation | undefined {
  const name = routing.lanesById.get(way.lane_id)?.name;
  const route = routeEvent(routing.configuration, way.type, { pair: way.pair_uid, account: accountOf(way) });
  const target = route.targets.find((each) => each.name === name);
  if (!target) {
    const reason = route.passed_over.find((each) => each.name === name)?.reason;
    return reason
      ? {
          cause: `The target "${name}" no longer gets this event: ${reason}.`,
          next_step: "Switch it on for this event, then replay.",
        }
      : { cause: `The target "${name}" was removed.`, next_step: "Add it again and replay, or discard." };
  }
  if (routing.lanes.get(target.target_key)?.state === "disabled") {
    return { cause: `The target "${name}" is disabled.`, next_step: "Enable it, then replay." };
  }
  if (isStopped(routing.stops, way.type, route.account)) {
    return { cause: "An emergency stop is in force.", next_step: "Lift it, then replay." };
  }
  return undefined;
}

const MOST_REASONS = 3;

export function cannotReplay(obstacles: Explanation[]): TierhookError {
  const reasons = obstacles.slice(0, MOST_REASONS).map(({ cause, next_step }) => `${cause} ${next_step}`);
  return new TierhookError("conflict", `A replay would send nothing. ${reasons.join(" ")}`);
}
