import { hash } from "node:crypto";
import type { Actor } from "@/lib/access/roles";
import { recordAudit } from "@/lib/audit/record";
import type { Context } from "@/lib/context";
import { notify } from "@/lib/db/notify";
import type { DeliveryState } from "@/lib/deliveries/delivery";
import type { DeliveryFilter } from "@/lib/deliveries/filter";
import { invalid } from "@/lib/errors";
import { totalOf } from "@/lib/lanes/tallies";
import type { BulkRequest, BulkResult, Job } from "./schemas";
import { countMatching, countSnapshot, snapshotOfFilter, snapshotOfIds } from "./snapshot";

/** Notes what matches now, and leaves the work to a worker. */
export async function startJob(
  ctx: Context,
  actor: Actor,
  kind: Job["kind"],
  request: BulkRequest,
): Promise<BulkResult> {
  const states = eligibleStates(kind, request);
  const { ids, dry_run } = request;
  const filter = { state: "dead_letter", ...request.filter };
  checkStates(kind, filter, states);
  if (dry_run) {
    const matched = ids ? await countSnapshot(ctx, snapshotOfIds(ids, states)) : await countMatching(ctx, filter);
    return { matched, job_id: null };
  }

  const { query, values } = ids ? snapshotOfIds(ids, states) : await snapshotOfFilter(ctx, filter);
  const requestHash = hash("sha256", JSON.stringify([kind, request]));
  return ctx.db.transaction(async (tx) => {
    // The second of two clicks waits here, and then follows the job of the first.
    await tx.sql("select pg_advisory_xact_lock(hashtextextended($1, 0))::text", [requestHash]);
    const [twin] = await tx.sql<{ id: number; matched: number }>(
      "select id, matched from jobs where state = 'running' and request_hash = $1 and created_at > now() - interval '2 s'",
      [requestHash],
    );
    if (twin) return { matched: twin.matched, job_id: String(twin.id) };

    const { id } = await tx.prisma.job.create({ data: { kind, requestHash, createdBy: actor.name } });
    const matched = totalOf(
      await tx.sql(
        `with noted as (
           insert into job_items (job_id, event_seq, slot, replays)
           select $${values.length + 1}::int, * from (${query}) matched returning 1)
         select count(*) from noted`,
        [...values, id],
      ),
    );
    await tx.sql(
      `update jobs set matched = $2::int, created_at = clock_timestamp(),
                       state = case $2::int when 0 then 'done' else state end,
                       finished_at = case $2::int when 0 then clock_timestamp() end
       where id = $1`,
      [id, matched],
    );
    const after = { job: String(id), matched, ...(ids ? { ids: ids.length } : { filter }) };
    await recordAudit(tx, actor, { action: `deliveries.${kind}`, subject: `job ${id}`, after });
    await notify(tx.sql, "job");
    return { matched, job_id: String(id) };
  });
}

function eligibleStates(kind: Job["kind"], { resend }: BulkRequest): DeliveryState[] {
  if (kind === "discard") return ["dead_letter"];
  return resend ? ["dead_letter", "discarded", "delivered"] : ["dead_letter", "discarded"];
}

function checkStates(kind: Job["kind"], { state = "" }: DeliveryFilter, eligible: string[]): void {
  if (state.split(",").every((each) => eligible.includes(each))) return;
  const message =
    kind === "discard"
      ? "Only dead letters can be discarded."
      : 'Only dead and discarded deliveries can be replayed, and delivered ones with "resend": true.';
  throw invalid([{ path: "filter.state", message }]);
}
