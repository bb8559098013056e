import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Job as JobRow } from "@/lib/base/db/generated/client";
import { notFound, TierhookError } from "@/lib/base/errors";
import { newestFirst, numberCursor, type Page, pageQuery, rowId, toPage } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { type Job, jobSchema } from "./schemas";

export const jobQuerySchema = z.strictObject({
  ...pageQuery.shape,
  cursor: numberCursor,
  state: jobSchema.shape.state.optional(),
});

export async function listJobs(ctx: Context, query: z.output<typeof jobQuerySchema>): Promise<Page<Job>> {
  const page = newestFirst(query);
  const where = { ...page.where, state: query.state ?? { not: "counted" } };
  const rows = await ctx.db.prisma.job.findMany({ ...page, where });
  return toPage(rows.map(toJob), query.limit, ({ id }) => id);
}

export async function readJob(ctx: Context, id: string): Promise<Job> {
  const row = await ctx.db.prisma.job.findUnique({ where: { id: rowId(id) } });
  if (!row || row.state === "counted") throw notFound("job with this id");
  return toJob(row);
}

/** What the job has done stays done. */
export async function cancelJob(ctx: Context, actor: Actor, id: string): Promise<void> {
  const cancelled = await ctx.db.transaction(async (tx) => {
    const [progress] = await tx.sql(
      "update jobs set state = 'cancelled', finished_at = now() where id = $1 and state = 'running' returning matched, done",
      [rowId(id)],
    );
    if (progress) await recordAudit(tx, actor, { action: "job.cancel", subject: `job ${id}`, after: progress });
    return progress !== undefined;
  });
  if (!cancelled && (await readJob(ctx, id)).state === "done") {
    throw new TierhookError("conflict", "This job has already finished.");
  }
}

function toJob({ id, kind, state, matched, done, skipped, leftOut, createdBy, createdAt, finishedAt }: JobRow): Job {
  return {
    id: String(id),
    kind: kind as Job["kind"],
    state: state as Job["state"],
    matched,
    done,
    skipped,
    left_out: leftOut as Job["left_out"],
    created_by: createdBy,
    created_at: createdAt.toISOString(),
    finished_at: finishedAt?.toISOString() ?? null,
  };
}
