import type { Actor } from "@/lib/access/roles";
import { recordAudit } from "@/lib/audit/record";
import { requireScope } from "@/lib/config/configuration";
import { currentConfiguration } from "@/lib/config/current";
import { accountScope, type Scope } from "@/lib/config/scope";
import type { Context } from "@/lib/context";
import type { Sql } from "@/lib/db/database";
import { laneHint, notify } from "@/lib/db/notify";
import { deadLetter } from "@/lib/deliveries/dead-letter";
import { notFound } from "@/lib/errors";
import { countMatching } from "@/lib/jobs/snapshot";
import { lockLanes } from "@/lib/lanes/lock";
import { readTallies } from "@/lib/lanes/tallies";
import { DATA_EVENTS } from "@/lib/routing/stops";
import { bumpConfigVersion } from "@/lib/routing/version";
import type { EmergencyStop, StopReport, StopRequest } from "./schemas";

type StopRow = Omit<EmergencyStop, "started_at"> & { started_at: Date };

export async function readStops(sql: Sql): Promise<EmergencyStop[]> {
  return (await sql<StopRow>("select * from emergency_stops order by started_at desc")).map(toStop);
}

export async function reportStops(ctx: Context): Promise<StopReport[]> {
  return Promise.all((await readStops(ctx.db.sql)).map((stop) => report(ctx, stop)));
}

/** Starts a stop, or changes the mode of one. It is in force before the sweep, which may be long, begins. */
export async function startStop(ctx: Context, actor: Actor, request: StopRequest): Promise<StopReport> {
  const scope = normalised(request.scope);
  const { mode } = request;
  requireScope(await currentConfiguration(ctx), scope);
  const row = await ctx.db.transaction(async (tx) => {
    await bumpConfigVersion(tx);
    const [before] = await tx.sql("select mode from emergency_stops where scope = $1", [scope]);
    const [started] = await tx.sql<StopRow>(
      `insert into emergency_stops (scope, mode, started_by) values ($1, $2, $3)
       on conflict (scope) do update set mode = excluded.mode returning *`,
      [scope, mode, actor.name],
    );
    await recordAudit(tx, actor, { action: "emergency.stop", subject: scope, before, after: { mode } });
    return started as StopRow;
  });
  await sweep(ctx, scope);
  return report(ctx, toStop(row));
}

export async function liftStop(ctx: Context, actor: Actor, given: string): Promise<StopReport> {
  const scope = normalised(given);
  const row = await ctx.db.transaction(async (tx) => {
    await bumpConfigVersion(tx);
    const [lifted] = await tx.sql<StopRow>("delete from emergency_stops where scope = $1 returning *", [scope]);
    if (!lifted) throw notFound(`emergency stop for ${scope}`);
    await recordAudit(tx, actor, { action: "emergency.lift", subject: scope, before: { mode: lifted.mode } });
    return lifted;
  });
  return report(ctx, toStop(row));
}

/** Lane by lane, so that a long backlog holds up no lane but its own. */
async function sweep(ctx: Context, scope: Scope): Promise<void> {
  const waiting = (await readTallies(ctx.db.sql)).filter(({ state }) => state === "pending" || state === "retrying");
  for (const laneId of new Set(waiting.map(({ lane_id }) => lane_id))) {
    await ctx.db.transaction(async (tx) => {
      await lockLanes(tx, [laneId]);
      // Reads the stop again: it may have been lifted meanwhile.
      const stopped = await deadLetter(
        tx.sql,
        "stopped",
        `lane_id = $1 and exists (
           select from events e, emergency_stops stop
           where e.seq = waiting.event_seq and stop.scope = $2 and (stop.mode = 'all' or e.type ~ $3)
             and stop.scope in ('global', 'account:' || e.account_provider || ':' || e.account_email)
           offset 0)`,
        [laneId, scope, DATA_EVENTS.source],
      );
      if (stopped.length > 0) await notify(tx.sql, laneHint("breaker", [laneId]));
    });
  }
}

async function report(ctx: Context, stop: EmergencyStop): Promise<StopReport> {
  const account = stop.scope === "global" ? {} : { account: stop.scope };
  const filter = { state: "dead_letter", category: "stopped", ...account } as const;
  return { ...stop, stopped: await countMatching(ctx, filter), filter };
}

function normalised(scope: string): Scope {
  const [, provider, ...email] = scope.split(":");
  return provider ? accountScope({ provider, email: email.join(":") }) : "global";
}

function toStop(row: StopRow): EmergencyStop {
  return { ...row, started_at: row.started_at.toISOString() };
}
