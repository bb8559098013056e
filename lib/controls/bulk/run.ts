import type { Context } from "@/lib/base/context";
import { byIndex } from "@/lib/base/db/by-index";
import type { Db } from "@/lib/base/db/database";
import type { Routing } from "@/lib/config/routing";
import { deliveryId } from "@/lib/events/delivery";
import type { DeliveryFilter } from "@/lib/history/deliveries/filter";
import { readDeliveryRows } from "@/lib/history/deliveries/rows";
import { backfill } from "@/lib/queue/backfill";
import { discard, handOver, requeue, type Seen } from "@/lib/queue/revise";
import { isStopUnderWay, runRewrites } from "@/lib/queue/rewrites/run";
import { currentRouting } from "@/lib/routing/current";
import { readStops } from "@/lib/routing/load";
import { obstacleTo } from "../replay";
import { collect, setRunning } from "./collect";
import type { Job } from "./schemas";
import { snapshotOfFilter } from "./snapshot";

const STEP = 1000;

interface RunningJob {
  id: number;
  kind: Job["kind"];
  lanes: number[];
  last_event_seq: number;
  last_slot: number;
}

/**
 * The worker's one loop for work on more deliveries than a statement should touch: the rewrites, and an operator's jobs.
 * Each step is a transaction with its progress, so a restart neither repeats nor skips any. True while there may be more.
 */
export async function runSteps(ctx: Context): Promise<boolean> {
  const rewrote = await runRewrites(ctx);
  return (await runJobStep(ctx)) || rewrote;
}

/** Takes a step in the job that has waited longest for one. */
export async function runJobStep(ctx: Context): Promise<boolean> {
  const running = await ctx.db.sql<{ collected: boolean }>("select collected from jobs where state = 'running'");
  if (running.length === 0) return false;
  if (running.some(({ collected }) => !collected) && (await collectLate(ctx))) return true;

  const routing = await currentRouting(ctx);
  return byIndex(ctx.db, async (tx) => {
    const [job] = await tx.sql<RunningJob>(
      `select id, kind, lanes, last_event_seq, last_slot from jobs
       where state = 'running' and collected order by stepped_at limit 1 for update skip locked`,
    );
    if (!job) return false;
    const items = await tx.sql<Seen>(
      `with taken as (
         delete from job_items where ctid = any(array(
           select ctid from job_items where job_id = $1 and (event_seq, slot) > ($2::bigint, $3::int)
           order by event_seq, slot limit ${STEP}))
         returning event_seq, slot, replays)
       select * from taken order by event_seq, slot`,
      [job.id, job.last_event_seq, job.last_slot],
    );
    const changed = await apply(tx, routing, job, items);
    await tx.sql(
      `update jobs
       set done = done + $2::int, skipped = skipped + $3::int, last_event_seq = $4, last_slot = $5, stepped_at = now(),
           state = case done + $2::int when matched then 'done' else state end,
           finished_at = case done + $2::int when matched then now() end
       where id = $1`,
      [job.id, items.length, items.length - changed, items.at(-1)?.event_seq ?? 0, items.at(-1)?.slot ?? 0],
    );
    return true;
  });
}

/** Says how many of the items it changed. */
function apply(tx: Db, routing: Routing, { kind, lanes: [laneId = 0] }: RunningJob, items: Seen[]): Promise<number> {
  if (kind === "discard") return discard(tx, items);
  if (kind === "replay") return requeueSendable(tx, routing, items);
  const seqs = items.map(({ event_seq }) => event_seq);
  return backfill(tx, routing, laneId, seqs);
}

/** A stop may have begun, or a target gone, since the job started. */
async function requeueSendable(tx: Db, routing: Routing, items: Seen[]): Promise<number> {
  const rows = await readDeliveryRows(tx.sql, items);
  const blocked = new Set(rows.filter((row) => obstacleTo(routing, row)).map(deliveryId));
  const sendable = items.filter((item) => !blocked.has(deliveryId(item)));
  return requeue(tx, sendable);
}

/** Notes the items of the replay that began as a stop was lifted. One at a time, since each may hand some on to the next. */
function collectLate(ctx: Context): Promise<boolean> {
  return ctx.db.transaction(async (tx) => {
    const [job] = await tx.sql<{ id: number; kind: Job["kind"]; filter: DeliveryFilter }>(
      `select id, kind, request -> 'filter' as filter from jobs
       where state = 'running' and not collected order by id limit 1 for update`,
    );
    // The dead letters of a stop are all there only when it has gone through the backlog.
    if (!job || (await isStopUnderWay(tx.sql))) return false;
    const [stops, snapshot] = [await readStops(tx.sql), await snapshotOfFilter(ctx, job.filter)];
    await collect(tx.sql, await currentRouting(ctx), job, snapshot);
    for (const stop of stops) await handOver(tx.sql, snapshot, stop);
    await setRunning(tx.sql, job.id);
    return true;
  });
}
