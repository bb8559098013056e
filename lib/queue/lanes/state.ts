import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { laneHint, notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import type { LaneState } from "@/lib/config/routing";
import { bumpConfigVersion } from "@/lib/routing/store";
import { beginRewrites } from "../rewrites/begin";
import { takeFirstSteps } from "../rewrites/run";

const LOCK_PRESENT = "select target_key, state from lanes where id = :id and removed_at is null for update";

const SET_STATE = `
  update lanes set state = :state::text, paused_at = case :state::text when 'paused' then now() end where id = :id`;

/** The state is the lane's own, not the configuration's: changing it checks no URL, and works on a managed level. */
export async function setLaneState(ctx: Context, actor: Actor, id: number, state: LaneState): Promise<void> {
  const rewrites = await ctx.db.transaction(async (tx) => {
    const [lane] = await tx.sql<{ target_key: string; state: LaneState }>(LOCK_PRESENT, { id });
    if (!lane) throw targetRemoved();
    if (lane.state === state) return [];
    await endPauses(tx.sql, [id]);
    await tx.sql(SET_STATE, { id, state });
    await bumpConfigVersion(tx);
    const action = `target.${verbFor(lane.state, state)}`;
    await recordAudit(tx, actor, { action, subject: lane.target_key, before: { state: lane.state }, after: { state } });
    await notify(tx.sql, laneHint("breaker", [id]));
    await notify(tx.sql, laneHint("lanes", [id]));
    return state === "disabled" ? beginRewrites(tx.sql, [{ change: { kind: "target_disabled" }, lanes: [id] }]) : [];
  });
  await takeFirstSteps(ctx, rewrites);
}

const END_PAUSES = `
  update lanes set paused_at = null, pauses = (
    select jsonb_agg(span order by span -> 0)
    from jsonb_array_elements(coalesce(pauses, '[]') || jsonb_build_array(jsonb_build_array(ms(paused_at), ms(now())))) span
    where (span ->> 1)::float8 > (
      select ms(aged_from) from waiting_deliveries where lane_id = lanes.id order by aged_from limit 1))
  where id = any(:lanes::int[]) and paused_at is not null`;

/** Notes the pause that these lanes are in as ended, and forgets those that are older than all that waits. */
export async function endPauses(sql: Sql, lanes: number[]): Promise<void> {
  await sql(END_PAUSES, { lanes });
}

export function targetRemoved(): TierhookError {
  return new TierhookError("conflict", "This target was removed. Only its history is left.");
}

function verbFor(from: LaneState, to: LaneState): string {
  if (to === "active") return from === "paused" ? "resume" : "enable";
  return to === "paused" ? "pause" : "disable";
}
