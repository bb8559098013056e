import type { Context } from "@/lib/context";
import { byIndex } from "@/lib/deliveries/by-index";
import { discard, requeue, type Seen } from "@/lib/deliveries/revise";
import type { Job } from "./schemas";

const STEP = 1000;

/**
 * Takes one job a step further, in one transaction with its progress, so a restart neither repeats nor loses any.
 * True while there may be more to do.
 */
export async function runJobStep(ctx: Context): Promise<boolean> {
  const running = await ctx.db.sql("select from jobs where state = 'running' limit 1");
  if (running.length === 0) return false;

  return byIndex(ctx.db, async (tx) => {
    const [job] = await tx.sql<{ id: number; kind: Job["kind"]; last_event_seq: number; last_slot: number }>(
      `select id, kind, last_event_seq, last_slot from jobs
       where state = 'running' order by stepped_at limit 1 for update skip locked`,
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
    const changed = await (job.kind === "replay" ? requeue : discard)(tx, items);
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
