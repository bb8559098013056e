import { hash } from "node:crypto";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import { notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import { invalid, TierhookError } from "@/lib/base/errors";
import { rowId } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import type { DeliveryState } from "@/lib/events/delivery";
import type { DeliveryFilter } from "@/lib/history/deliveries/filter";
import { finishRewrites } from "@/lib/queue/rewrites/run";
import { totalOf } from "@/lib/queue/tallies";
import { currentRouting } from "@/lib/routing/current";
import { cannotReplay } from "../replay";
import { type Collected, collect, dropUnsendable, setRunning, sortBySendable } from "./collect";
import type { BulkRequest, BulkResult, Job } from "./schemas";
import { countMatching, countSnapshot, snapshotOfFilter, snapshotOfIds } from "./snapshot";

type JobKind = Job["kind"];

/** An audit entry names this many deliveries at most. */
const MOST_AUDITED = 100;

/**
 * Notes what matches now, and leaves the work to a worker. With `keep` the job waits, and a later request with its
 * `count_id` starts it: that is how a confirmation takes exactly what it showed.
 */
export async function startJob(
  ctx: Context,
  actor: Actor,
  kind: "replay" | "discard",
  request: BulkRequest,
): Promise<BulkResult> {
  const { ids, except, dry_run, keep, count_id } = request;
  if (count_id) return startCounted(ctx, actor, kind, count_id);
  const states = eligibleStates(kind, request);
  const filter = { state: "dead_letter", ...request.filter };
  checkStates(kind, filter, states);
  // A filter must not match just the part of a backlog that has become dead letters so far.
  if (!ids) await finishRewrites(ctx, filter.target ? Number(filter.target) : undefined);
  const snapshot = ids ? snapshotOfIds(ids, states) : await snapshotOfFilter(ctx, filter, except);
  const routing = await currentRouting(ctx);
  if (dry_run && !keep) {
    if (kind === "discard") {
      return {
        matched: await (ids || except ? countSnapshot(ctx, snapshot) : countMatching(ctx, filter)),
        job_id: null,
      };
    }
    const { open, left_out } = await sortBySendable(ctx.db.sql, routing, snapshot);
    return { matched: totalOf(open), job_id: null, ...(left_out.length > 0 && { left_out }) };
  }

  const asked = ids
    ? { ids: ids.length, deliveries: ids.slice(0, MOST_AUDITED) }
    : { filter, except: except?.slice(0, MOST_AUDITED) };
  return openJob(ctx, actor, { kind, request, asked, keep }, (sql, id) =>
    collect(sql, routing, { id, kind }, snapshot),
  );
}

interface NewJob {
  kind: JobKind;
  /** Tells a second click from another job. */
  request: unknown;
  /** What the audit log says of it. */
  asked: object;
  keep?: boolean;
}

/** Makes a job, has its items noted, and lets it run unless it is to be kept. */
export function openJob(
  ctx: Context,
  actor: Actor,
  { kind, request, asked, keep }: NewJob,
  noteItems: (sql: Sql, id: number) => Promise<Collected>,
): Promise<BulkResult> {
  const requestHash = hash("sha256", JSON.stringify([kind, request]));
  return ctx.db.transaction(async (tx) => {
    const running = keep ? undefined : await jobOfSameRequest(tx, requestHash);
    if (running) return running;

    const data = { kind, requestHash, request: asked, state: "counted", createdBy: actor.name };
    const { id } = await tx.prisma.job.create({ data });
    const collected = refuseIfNoneLeft(kind, await noteItems(tx.sql, id));
    if (keep) return { ...collected, job_id: null, count_id: String(id) };
    await setRunning(tx.sql, id);
    await announceJob(tx, actor, kind, id, { matched: collected.matched, ...asked });
    return { ...collected, job_id: String(id) };
  });
}

/** Starts a replay whose items a worker will note, once this transaction has committed. Gives its id. */
export async function replayAfterCommit(tx: Db, actor: Actor, filter: DeliveryFilter): Promise<string> {
  const [{ id }] = (await tx.sql(
    `insert into jobs (kind, request_hash, request, collected, created_by, created_at)
     values ('replay', '', $1, false, $2, clock_timestamp()) returning id`,
    [JSON.stringify({ filter }), actor.name],
  )) as [{ id: number }];
  await announceJob(tx, actor, "replay", id, { filter });
  return String(id);
}

/** With `laneId`, the count must have been made for that lane. */
export async function startCounted(
  ctx: Context,
  actor: Actor,
  kind: JobKind,
  countId: string,
  laneId?: number,
): Promise<BulkResult> {
  const routing = await currentRouting(ctx);
  const id = rowId(countId);
  return ctx.db.transaction(async (tx) => {
    const [job] = await tx.sql<Collected & { state: string; request: object }>(
      `select state, request, matched, left_out from jobs
       where id = $1 and kind = $2 and (state <> 'counted' or created_at > now() - interval '1 hour')
         and ($3::int is null or $3 = any(lanes)) for update`,
      [id, kind, laneId ?? null],
    );
    if (!job) {
      throw new TierhookError("not_found", `There is no such count for a ${kind}. One lasts an hour. Count again.`);
    }
    const counted = { matched: job.matched, left_out: job.left_out };
    if (job.state !== "counted") return { ...counted, job_id: countId };

    const collected = refuseIfNoneLeft(
      kind,
      kind === "replay" ? await dropUnsendable(tx.sql, routing, { id, kind }) : counted,
    );
    await tx.sql("update jobs set created_by = $2 where id = $1", [id, actor.name]);
    await setRunning(tx.sql, id);
    await announceJob(tx, actor, kind, id, { matched: collected.matched, ...job.request });
    return { ...collected, job_id: countId };
  });
}

/** The second of two clicks waits here, and then follows the job of the first. */
async function jobOfSameRequest(tx: Db, requestHash: string): Promise<BulkResult | undefined> {
  await tx.sql("select pg_advisory_xact_lock(hashtextextended($1, 0))::text", [requestHash]);
  const [running] = await tx.sql<BulkResult>(
    `select matched, left_out, id::text as job_id from jobs
     where state = 'running' and request_hash = $1 and created_at > now() - interval '2 s'`,
    [requestHash],
  );
  return running;
}

function refuseIfNoneLeft(kind: JobKind, collected: Collected): Collected {
  if (kind === "replay" && collected.matched === 0 && collected.left_out.length > 0)
    throw cannotReplay(collected.left_out);
  return collected;
}

async function announceJob(tx: Db, actor: Actor, kind: JobKind, id: number, what: object): Promise<void> {
  const after = { job: String(id), ...what };
  await recordAudit(tx, actor, { action: `deliveries.${kind}`, subject: `job ${id}`, after });
  await notify(tx.sql, "job");
}

function eligibleStates(kind: JobKind, { resend, ids }: BulkRequest): DeliveryState[] {
  // Cancelling what waits has to be asked for by its state.
  if (kind === "discard") return ids ? ["dead_letter"] : ["dead_letter", "pending", "retrying"];
  return resend ? ["dead_letter", "discarded", "delivered"] : ["dead_letter", "discarded"];
}

function checkStates(kind: JobKind, { state = "" }: DeliveryFilter, eligible: string[]): void {
  if (state.split(",").every((each) => eligible.includes(each))) return;
  const message =
    kind === "discard"
      ? "Only dead letters and deliveries that wait can be discarded."
      : 'Only dead and discarded deliveries can be replayed, and delivered ones with "resend": true.';
  throw invalid([{ path: "filter.state", message }]);
}
