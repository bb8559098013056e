import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import { laneHint, notify } from "@/lib/base/db/notify";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import type { LaneState } from "@/lib/config/routing";
import { bumpConfigVersion } from "@/lib/routing/version";
import { deadLetter } from "../dead-letter";

/**
 * The state is the lane's own, not the configuration's: changing it checks no URL, and works on a managed level.
 * Work on the backlog has transactions of its own, because saves and stops wait for the version's lock.
 */
export async function setLaneState(ctx: Context, actor: Actor, id: number, state: LaneState): Promise<void> {
  if (state === "active") await ctx.db.transaction((tx) => creditPause(tx, id));
  await ctx.db.transaction(async (tx) => {
    const [lane] = await tx.sql<{ target_key: string; state: LaneState }>(
      "select target_key, state from lanes where id = $1 and removed_at is null for update",
      [id],
    );
    if (!lane) throw targetRemoved();
    if (lane.state === state) return;
    await tx.sql(
      "update lanes set state = $2::text, paused_at = case $2::text when 'paused' then now() end where id = $1",
      [id, state],
    );
    await bumpConfigVersion(tx);
    const action = `target.${verbFor(lane.state, state)}`;
    await recordAudit(tx, actor, { action, subject: lane.target_key, before: { state: lane.state }, after: { state } });
    await notify(tx.sql, laneHint("breaker", [id]));
    await notify(tx.sql, laneHint("lanes", [id]));
  });
  if (state === "disabled") await ctx.db.transaction((tx) => emptyDisabled(tx, id));
}

/** Takes the pause so far off the age of what waits in a paused lane. What came during the pause has not aged at all. */
export async function creditPause(tx: Db, id: number): Promise<void> {
  if (!(await lockIfStill(tx, id, "paused"))) return;
  await tx.sql(
    `update waiting_deliveries
     set aged_from = least(now(), aged_from + (now() - (select paused_at from lanes where id = $1)))
     where lane_id = $1 and aged_from < now()`,
    [id],
  );
  await tx.sql("update lanes set paused_at = now() where id = $1", [id]);
}

async function emptyDisabled(tx: Db, id: number): Promise<void> {
  if (await lockIfStill(tx, id, "disabled")) await deadLetter(tx.sql, "target_disabled", "lane_id = $1", [id]);
}

async function lockIfStill(tx: Db, id: number, state: LaneState): Promise<boolean> {
  return (await tx.sql("select id from lanes where id = $1 and state = $2 for update", [id, state])).length > 0;
}

export function targetRemoved(): TierhookError {
  return new TierhookError("conflict", "This target was removed. Only its history is left.");
}

function verbFor(from: LaneState, to: LaneState): string {
  if (to === "active") return from === "paused" ? "resume" : "enable";
  return to === "paused" ? "pause" : "disable";
}
