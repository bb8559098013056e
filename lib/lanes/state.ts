import type { Actor } from "@/lib/access/roles";
import { recordAudit } from "@/lib/audit/record";
import type { Context } from "@/lib/context";
import { laneHint, notify } from "@/lib/db/notify";
import { deadLetter } from "@/lib/deliveries/dead-letter";
import { TierhookError } from "@/lib/errors";
import { totalOf } from "@/lib/lanes/tallies";
import { bumpConfigVersion } from "@/lib/routing/version";
import type { LaneState } from "./schemas";

/** The state is the lane's own, not the configuration's: changing it checks no URL, and works on a managed level. */
export async function setLaneState(ctx: Context, actor: Actor, id: number, state: LaneState): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    await bumpConfigVersion(tx);
    const [lane] = await tx.sql<{ target_key: string; state: LaneState }>(
      "select target_key, state from lanes where id = $1 and removed_at is null for update",
      [id],
    );
    if (!lane) throw targetRemoved();
    if (lane.state === state) return;

    const after: { state: LaneState; dead_letters?: number } = { state };
    if (state === "disabled") {
      after.dead_letters = totalOf(await deadLetter(tx.sql, "target_disabled", "lane_id = $1", [id]));
    } else if (lane.state === "paused") {
      // What was queued during the pause has not aged at all.
      await tx.sql(
        `update waiting_deliveries set aged_from = least(now(), aged_from + (now() - (select paused_at from lanes where id = $1)))
         where lane_id = $1`,
        [id],
      );
    }
    await tx.sql(
      "update lanes set state = $2::text, paused_at = case $2::text when 'paused' then now() end where id = $1",
      [id, state],
    );
    const action = `target.${verbFor(lane.state, state)}`;
    await recordAudit(tx, actor, { action, subject: lane.target_key, before: { state: lane.state }, after });
    await notify(tx.sql, laneHint("breaker", [id]));
    await notify(tx.sql, laneHint("lanes", [id]));
  });
}

export function targetRemoved(): TierhookError {
  return new TierhookError("conflict", "This target was removed. Only its history is left.");
}

function verbFor(from: LaneState, to: LaneState): string {
  if (to === "active") return from === "paused" ? "resume" : "enable";
  return to === "paused" ? "pause" : "disable";
}
