import type { Actor } from "@/lib/access/roles";
import { recordAudit } from "@/lib/audit/record";
import type { Context } from "@/lib/context";
import { TierhookError } from "@/lib/errors";
import { currentRouting } from "@/lib/routing/current";
import { findDelivery } from "./detail";
import { cannotReplay, obstacleTo } from "./obstacles";
import { requeue } from "./revise";
import { toDelivery } from "./rows";
import type { Delivery } from "./schemas";

export async function replayDelivery(ctx: Context, actor: Actor, id: string, resend: boolean): Promise<Delivery> {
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
