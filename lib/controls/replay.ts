import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { findDelivery } from "@/lib/history/deliveries/detail";
import { toDelivery } from "@/lib/history/deliveries/rows";
import type { DeliveryRecord } from "@/lib/history/deliveries/schemas";
import { requeue } from "@/lib/queue/revise";
import { currentRouting } from "@/lib/routing/current";
import { cannotReplay, obstacleTo } from "./obstacles";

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
    const queued = await requeue(tx, [row]);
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
