import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { VERSION } from "@/lib/base/version";
import { liveWorkers, workerSchema } from "@/lib/config-edit/lacks";
import { STATES } from "@/lib/events/delivery";
import { viewBy } from "@/lib/history/view";
import { readStops } from "@/lib/routing/current";
import { healthOf } from "../lanes/health";
import { readLaneRows } from "../lanes/rows";
import { countProblems } from "../problems/overview";
import { readAttention } from "./attention";
import type { Status } from "./schemas";

const READ_FIGURES = `
  select now(), (select received_at from events order by seq desc limit 1) as last_event_at,
         (select made_at from last_backup) as last_backup_at, (select count(*) from mutes where until > now()) as mutes`;
type Figures = Pick<Status, "now" | "last_event_at" | "last_backup_at" | "mutes">;

export async function readStatus(ctx: Context): Promise<Status> {
  const { sql } = ctx.db;
  const [lanes, workers, stops, problems, [figures]] = await Promise.all([
    readLaneRows(ctx),
    liveWorkers(sql),
    readStops(sql),
    countProblems(sql),
    withIsoTimes(sql)<Figures>(READ_FIGURES),
  ]);
  const targets = { total: 0, healthy: 0, degraded: 0, down: 0, idle: 0, paused: 0, disabled: 0 };
  for (const lane of lanes.filter(({ removed }) => !removed)) {
    targets.total++;
    targets[healthOf(lane)]++;
    if (lane.state !== "active") targets[lane.state]++;
  }
  const totals = STATES.map((state) => [state, lanes.reduce((total, lane) => total + lane[state], 0)]);
  return {
    version: VERSION,
    ...(figures as Figures),
    workers: workers.map((worker) => viewBy(workerSchema, worker)),
    totals: Object.fromEntries(totals),
    targets,
    backlog_oldest_seconds: lanes.reduce((oldest, lane) => Math.max(oldest, lane.oldest_due_seconds), 0),
    emergency_stops: stops,
    problems,
    attention: await readAttention(ctx, lanes, workers, stops),
  };
}
