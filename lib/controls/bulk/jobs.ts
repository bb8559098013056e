// Jobs that have started: their steps, their list, and cancelling one.
import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { withIsoTimes } from "@/lib/base/db/sql";
import { notFound, TierhookError } from "@/lib/base/errors";
import { listNewest, numberCursor, type Page, pageQuery, rowId } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import type { Routing } from "@/lib/config/routing";
import { deliveryId } from "@/lib/events/delivery";
import { readDeliveryRows } from "@/lib/history/deliveries/rows";
import { selectionOf } from "@/lib/history/deliveries/selection";
import type { DeliveryFilter } from "@/lib/history/filter";
import { backfill } from "@/lib/queue/backfill";
import { discard, handOverToStops, requeue, type Seen } from "@/lib/queue/revise";
import { runRewrites } from "@/lib/queue/rewrites/run";
import { takeSteps } from "@/lib/queue/rewrites/steps";
import { obstacleTo } from "../replay";
import { dropUnsendable, noteItems } from "./items";
import { type Job, jobSchema } from "./schemas";

/** The worker's one loop for all work that goes in steps. True while there may be more. */
export async function runSteps(ctx: Context): Promise<boolean> {
  const rewrote = await runRewrites(ctx);
  return (await runJobStep(ctx)) || rewrote;
}

type RunningJob = Pick<Job, "kind"> & {
  id: number;
  request: { filter: DeliveryFilter };
  collected: boolean;
  lanes: number[];
};

/**
 * The next job: the one whose last step is longest ago. A replay that was started by lifting a stop has no items yet, and
 * can collect them only once no stop is rewriting the backlog. Such replays go first, oldest first, because one may pass
 * dead letters on to a later one (`handOverToStops`).
 */
const DUE = `
  select * from jobs
  where state = 'running' and (:id::int is null or id = :id)
    and (collected or not exists (select from rewrites where change ->> 'kind' = 'stopped'))
  order by case when collected then stepped_at end nulls first, id limit 1`;

export function runJobStep(ctx: Context): Promise<boolean> {
  return takeSteps(ctx, { due: DUE, step });
}

const STEP = 1000;

const TAKE_ITEMS = `
  with taken as (
    delete from job_items where ctid = any(array(
      select ctid from job_items where job_id = :id and (event_seq, slot) > (:last_event_seq::bigint, :last_slot::int)
      order by event_seq, slot limit ${STEP}))
    returning event_seq, slot, replays)
  select * from taken order by event_seq, slot`;

const SAVE_PROGRESS = `
  update jobs
  set done = done + :taken::int, skipped = skipped + :skipped::int, last_event_seq = :event_seq, last_slot = :slot,
      stepped_at = now(), state = case done + :taken when matched then 'done' else state end,
      finished_at = case done + :taken when matched then now() end
  where id = :id`;

async function step(sql: Sql, routing: Routing, job: RunningJob): Promise<void> {
  const { id } = job;
  if (!job.collected) {
    await noteItems(sql, id, await selectionOf(sql, routing.configuration, job.request.filter, true));
    await handOverToStops(sql, id);
    await dropUnsendable(sql, routing, id);
    return;
  }
  const items = await sql<Seen>(TAKE_ITEMS, job);
  const skipped = items.length - (await changeItems(sql, routing, job, items));
  const { event_seq = 0, slot = 0 } = items.at(-1) ?? {};
  await sql(SAVE_PROGRESS, { id, taken: items.length, skipped, event_seq, slot });
}

/** Says how many of them it changed. */
async function changeItems(sql: Sql, routing: Routing, { kind, lanes }: RunningJob, items: Seen[]): Promise<number> {
  if (kind === "discard") return discard(sql, items);
  const seqs = items.map(({ event_seq }) => event_seq);
  if (kind === "backfill") return backfill(sql, routing, lanes[0] as number, seqs);
  // A stop may have begun, or a target gone, since the job started.
  const rows = await readDeliveryRows(sql, items);
  const blocked = new Set(rows.filter((row) => obstacleTo(routing, row)).map(deliveryId));
  const sendable = items.filter((item) => !blocked.has(deliveryId(item)));
  return requeue(sql, sendable);
}

export const jobQuerySchema = z.strictObject({
  ...pageQuery.shape,
  cursor: numberCursor,
  state: jobSchema.shape.state.optional(),
});

const STARTED = `
  select id, kind, state, matched, done, skipped, left_out, created_by, created_at, finished_at
  from jobs where state <> 'counted'`;
const IN_STATE = `${STARTED} and (:state::text is null or state = :state)`;

export function listJobs(ctx: Context, query: z.output<typeof jobQuerySchema>): Promise<Page<Job>> {
  return listNewest(ctx.db.sql, IN_STATE, query, { state: query.state });
}

export async function readJob(ctx: Context, id: string): Promise<Job> {
  const [job] = await withIsoTimes(ctx.db.sql)<Job>(`${STARTED} and id = :id`, { id: rowId(id) });
  if (!job) throw notFound("job with this id");
  return { ...job, id };
}

const CANCEL = `
  update jobs set state = 'cancelled', finished_at = now() where id = :id and state = 'running' returning matched, done`;

/** What the job has done stays done. */
export async function cancelJob(ctx: Context, actor: Actor, id: string): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    const [progress] = await tx.sql<object>(CANCEL, { id: rowId(id) });
    if (progress) await recordAudit(tx, actor, { action: "job.cancel", subject: `job ${id}`, after: progress });
  });
  if ((await readJob(ctx, id)).state === "done") throw new TierhookError("conflict", "This job has already finished.");
}
