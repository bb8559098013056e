import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { routeStored } from "@/lib/config/route-stored";
import { isStopped, type Routing } from "@/lib/config/routing";
import type { Explanation } from "@/lib/events/schemas";
import { accountOf, type SubjectRow } from "@/lib/events/scope";
import { findDelivery } from "@/lib/history/deliveries/detail";
import { toDelivery } from "@/lib/history/deliveries/rows";
import type { DeliveryRecord } from "@/lib/history/deliveries/schemas";
import { requeue } from "@/lib/queue/revise";
import { currentRouting } from "@/lib/routing/current";

export async function replayDelivery(ctx: Context, actor: Actor, id: string, resend: boolean): Promise<DeliveryRecord> {
  const routing = await currentRouting(ctx);
  return ctx.db.transaction(async (tx) => {
    const row = await findDelivery(tx.sql, id);
    if (!row.finished_at) throw new TierhookError("conflict", "This delivery is already waiting to be sent.");
    if (row.state === "delivered" && !resend) {
      throw new TierhookError("conflict", 'This was delivered. To send it again, replay it with {"resend": true}.');
    }
    const obstacle = obstacleTo(routing, row);
    if (obstacle) throw cannotReplay([obstacle]);
    const queued = await requeue(tx.sql, [row]);
    const now = await findDelivery(tx.sql, id);
    if (queued === 0) throw new TierhookError("conflict", "This delivery has just been replayed.");
    await recordAudit(tx, actor, {
      action: "delivery.replay",
      subject: row.target_key,
      before: { state: row.state },
      after: { delivery: id, event_id: row.event_id, state: now.state },
    });
    return toDelivery(now, routing.configuration);
  });
}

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
