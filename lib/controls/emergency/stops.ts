import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { filterText } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { requireScope } from "@/lib/config/configuration";
import { type EmergencyStop, stopModeSchema, stopSchema } from "@/lib/config/routing";
import { scopeSchema } from "@/lib/events/schemas";
import { countSelected, wholeSelection } from "@/lib/history/deliveries/selection";
import { type DeliveryFilter, deliveryFilterSchema } from "@/lib/history/filter";
import { beginRewrites } from "@/lib/queue/rewrites/begin";
import { takeFirstSteps } from "@/lib/queue/rewrites/run";
import { currentConfiguration, readStops } from "@/lib/routing/current";
import { bumpConfigVersion } from "@/lib/routing/store";
import { replayAfterCommit } from "../bulk/start";

export const stopScopeSchema = filterText
  .regex(/^(global|account:[^:]+:.+)$/, "Expected global or account:<provider>:<email>.")
  .default("global");

export const stopRequestSchema = z.strictObject({
  scope: stopScopeSchema,
  mode: stopModeSchema,
  replace: z.boolean().optional().describe("Lets `data` replace `all`. Without it, the stronger stop stays."),
});
type StopRequest = z.output<typeof stopRequestSchema>;

export const stopReportSchema = stopSchema
  .extend({
    stopped: z.int().describe("The dead letters in its scope that were stopped since it began."),
    counting: z
      .boolean()
      .describe("It is still going through a long backlog, so `stopped` may grow. None of that is sent."),
    filter: deliveryFilterSchema.describe("Replays them, once the stop is lifted."),
  })
  .meta({ id: "EmergencyStopReport" });
export type StopReport = z.output<typeof stopReportSchema>;

export async function reportStops(ctx: Context): Promise<StopReport[]> {
  return Promise.all((await readStops(ctx.db.sql)).map((stop) => report(ctx, stop)));
}

const START = `
  insert into emergency_stops (scope, mode, started_by) values (:scope, :mode, :by)
  on conflict (scope) do update set mode = excluded.mode returning *`;

/** Starts a stop, or strengthens one. It is in force at once, and a long backlog becomes dead letters afterwards. */
export async function startStop(ctx: Context, actor: Actor, request: StopRequest): Promise<StopReport> {
  const scope = scopeSchema.parse(request.scope);
  requireScope(await currentConfiguration(ctx), scope);
  const { stop, rewrites } = await ctx.db.transaction(async (tx) => {
    await bumpConfigVersion(tx);
    const before = await tx.prisma.emergencyStop.findUnique({ where: { scope }, select: { mode: true } });
    const mode = before?.mode === "all" && !request.replace ? "all" : request.mode;
    const [started] = await withIsoTimes(tx.sql)<EmergencyStop>(START, { scope, mode, by: actor.name });
    await recordAudit(tx, actor, { action: "emergency.stop", subject: scope, before, after: { mode } });
    const rewrites = await beginRewrites(tx.sql, [{ change: { kind: "stopped", scope, mode } }]);
    return { stop: started as EmergencyStop, rewrites };
  });
  await takeFirstSteps(ctx, rewrites);
  return report(ctx, stop);
}

const LIFT = "delete from emergency_stops where scope = :scope returning *, clock_timestamp() as ended_at";

/** With `replay`, its job begins in the same transaction, so that no new event gets ahead in an ordered lane. */
export async function liftStop(
  ctx: Context,
  actor: Actor,
  given: string,
  replay: boolean,
): Promise<StopReport & { job_id: string | null }> {
  const scope = scopeSchema.parse(given);
  const { stop, filter, job_id } = await ctx.db.transaction(async (tx) => {
    await bumpConfigVersion(tx);
    // An event that is being stored now may still be stopped. This waits for it, so the replay finds it too.
    await tx.sql("lock table events in share mode");
    const [lifted] = await withIsoTimes(tx.sql)<EmergencyStop & { ended_at: string }>(LIFT, { scope });
    if (!lifted) throw notFound(`emergency stop for ${scope}`);
    await recordAudit(tx, actor, { action: "emergency.lift", subject: scope, before: { mode: lifted.mode } });
    const { ended_at, ...stop } = lifted;
    const filter = { ...stoppedBy(stop), finished_until: ended_at };
    return { stop, filter, job_id: replay ? await replayAfterCommit(tx, actor, filter) : null };
  });
  return { ...(await report(ctx, stop, filter)), job_id };
}

const UNDER_WAY = `
  select id from rewrites
  where change ->> 'kind' = 'stopped' and change ->> 'scope' = :scope and created_at >= :started_at::timestamptz`;

async function report(ctx: Context, stop: EmergencyStop, filter = stoppedBy(stop)): Promise<StopReport> {
  // Asked first, so that a count which is said to be whole is.
  const counting = (await ctx.db.sql(UNDER_WAY, stop)).length > 0;
  const stopped = await countSelected(ctx.db.sql, await wholeSelection(ctx, filter, false));
  return { ...stop, stopped, counting, filter };
}

/** The dead letters that this stop has made, without what earlier ones left. */
function stoppedBy({ scope, started_at }: EmergencyStop): DeliveryFilter {
  const account = scope === "global" ? {} : { account: scope };
  return { state: "dead_letter", category: "stopped", ...account, finished_since: started_at };
}
