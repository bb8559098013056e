// A job's life until it runs. It is made with its items, as `counted`, and released at once or, with `keep`, by a later
// request with its `count_id`: that is how a confirmation takes exactly what it showed. A worker does the rest.

import { hash } from "node:crypto";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import { notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import { invalid, TierhookError } from "@/lib/base/errors";
import { rowId } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { lanesOf } from "@/lib/config/lanes";
import type { LaneEntry, Routing } from "@/lib/config/routing";
import { type DeliveryState, deliveryId, parseDeliveryId } from "@/lib/events/delivery";
import { wants } from "@/lib/events/patterns";
import { countSelected, type Selection, wholeSelection } from "@/lib/history/deliveries/selection";
import { EVENT_FITS, IS_LISTED, matchOf, readSeqs, storedTypes } from "@/lib/history/events/match";
import { checked } from "@/lib/history/events/search";
import type { DeliveryFilter } from "@/lib/history/filter";
import { LACKS_DELIVERY, wantedOf } from "@/lib/queue/backfill";
import { finishRewrites } from "@/lib/queue/rewrites/run";
import { currentRouting } from "@/lib/routing/current";
import { findConfiguredLane } from "../lane";
import { cannotReplay } from "../replay";
import { type Counted, countItems, countSendable, dropUnsendable, noteItems } from "./items";
import type { BackfillRequest, BulkRequest, BulkResult, Job } from "./schemas";

type JobKind = Job["kind"];

/** An audit entry names this many deliveries at most. */
const MOST_AUDITED = 100;

export async function startJob(
  ctx: Context,
  actor: Actor,
  kind: "replay" | "discard",
  request: BulkRequest,
): Promise<BulkResult> {
  const { ids, except, dry_run, keep, count_id } = request;
  if (count_id) return startCounted(ctx, actor, kind, count_id);
  const filter = { state: "dead_letter", ...request.filter };
  const selection = await selectionFor(ctx, kind, request, filter);
  const routing = await currentRouting(ctx);
  if (dry_run && !keep) {
    if (kind === "discard") return { matched: await countSelected(ctx.db.sql, selection), job_id: null };
    const { matched, left_out } = await countSendable(ctx.db.sql, routing, selection);
    return { matched, job_id: null, ...(left_out.length > 0 && { left_out }) };
  }

  const asked = ids
    ? { ids: ids.length, deliveries: ids.slice(0, MOST_AUDITED) }
    : { filter, except: except?.slice(0, MOST_AUDITED) };
  return openJob(ctx, actor, { kind, request, asked, keep }, async (sql, job) => {
    await noteItems(sql, job, selection);
    return kind === "replay" ? refuseIfNoneLeft(await dropUnsendable(sql, routing, job)) : countItems(sql, job);
  });
}

const INELIGIBLE = {
  discard: "Only dead letters and deliveries that wait can be discarded.",
  replay: 'Only dead and discarded deliveries can be replayed, and delivered ones with "resend": true.',
};

/** A search in the filter reads payloads, which is why only operators start jobs. */
async function selectionFor(
  ctx: Context,
  kind: "replay" | "discard",
  { ids, except, resend }: BulkRequest,
  filter: DeliveryFilter,
): Promise<Selection> {
  const states: DeliveryState[] = ["dead_letter"];
  if (kind === "replay") states.push("discarded");
  if (kind === "replay" && resend) states.push("delivered");
  const keys = (ids ?? except)?.flatMap((id) => parseDeliveryId(id) ?? []);
  if (ids) {
    const seq = keys?.map(({ event_seq }) => event_seq) ?? [];
    return { ...(await wholeSelection(ctx, {}, true)), states, seq, ids: keys?.map(deliveryId) };
  }
  // Cancelling what waits has to be asked for by its state.
  if (kind === "discard") states.push("pending", "retrying");
  if (!filter.state?.split(",").every((state) => states.includes(state as DeliveryState))) {
    throw invalid([{ path: "filter.state", message: INELIGIBLE[kind] }]);
  }
  // A filter must not match just the part of a backlog that has become dead letters so far.
  await finishRewrites(ctx, filter.target ? Number(filter.target) : undefined);
  return { ...(await wholeSelection(ctx, filter, true)), except: keys?.map(deliveryId) };
}

function refuseIfNoneLeft(counted: Counted): Counted {
  if (counted.matched === 0 && counted.left_out.length > 0) throw cannotReplay(counted.left_out);
  return counted;
}

interface NewJob {
  kind: JobKind;
  /** Tells a second click from another job. */
  request: unknown;
  /** What the audit log says of it. */
  asked: object;
  keep?: boolean;
}

/** The second of two clicks waits for this lock, and then follows the job of the first. */
const LOCK_REQUEST = "select pg_advisory_xact_lock(hashtextextended(:hash, 0))::text";
const JUST_STARTED = `
  select matched, left_out, id::text as job_id from jobs
  where state = 'running' and request_hash = :hash and created_at > now() - interval '2 s'`;

/** Makes a job, has `collect` note and count its items, and releases it unless it is to be kept. */
function openJob(
  ctx: Context,
  actor: Actor,
  { kind, request, asked, keep }: NewJob,
  collect: (sql: Sql, job: number) => Promise<Counted>,
): Promise<BulkResult> {
  const requestHash = hash("sha256", JSON.stringify([kind, request]));
  return ctx.db.transaction(async (tx) => {
    if (!keep) {
      await tx.sql(LOCK_REQUEST, { hash: requestHash });
      const [running] = await tx.sql<BulkResult>(JUST_STARTED, { hash: requestHash });
      if (running) return running;
    }
    const data = { kind, requestHash, request: asked, state: "counted", createdBy: actor.name };
    const { id } = await tx.prisma.job.create({ data });
    const counted = await collect(tx.sql, id);
    return keep ? { ...counted, job_id: null, count_id: String(id) } : release(tx, actor, id);
  });
}

const LOCK_COUNTED = `
  select state, matched, left_out from jobs
  where id = :id and kind = :kind and (state <> 'counted' or created_at > now() - interval '1 hour')
    and (:lane::int is null or :lane = any(lanes)) for update`;

/** With `lane`, the count must have been made for that lane. */
async function startCounted(
  ctx: Context,
  actor: Actor,
  kind: JobKind,
  countId: string,
  lane?: number,
): Promise<BulkResult> {
  const [routing, id] = [await currentRouting(ctx), rowId(countId)];
  return ctx.db.transaction(async (tx) => {
    const [job] = await tx.sql<Counted & { state: string }>(LOCK_COUNTED, { id, kind, lane });
    if (!job) {
      throw new TierhookError("not_found", `There is no such count for a ${kind}. One lasts an hour. Count again.`);
    }
    if (job.state !== "counted") return { matched: job.matched, left_out: job.left_out, job_id: countId };
    if (kind === "replay") refuseIfNoneLeft(await dropUnsendable(tx.sql, routing, id));
    return release(tx, actor, id);
  });
}

/** Starts a replay whose items a worker will note, once this transaction has committed. Gives its id. */
export async function replayAfterCommit(tx: Db, actor: Actor, filter: DeliveryFilter): Promise<string | null> {
  const data = { kind: "replay", requestHash: "", request: { filter }, collected: false, createdBy: actor.name };
  return (await release(tx, actor, (await tx.prisma.job.create({ data })).id)).job_id;
}

/** A job that has no items is done. */
const RELEASE = `
  update jobs set state = case when collected and matched = 0 then 'done' else 'running' end,
                  finished_at = case when collected and matched = 0 then clock_timestamp() end,
                  created_at = clock_timestamp(), created_by = :by
  where id = :id returning kind, request, collected, matched, left_out`;
type Released = Counted & { kind: JobKind; request: object; collected: boolean };

async function release(tx: Db, actor: Actor, id: number): Promise<BulkResult> {
  const [job] = (await tx.sql(RELEASE, { id, by: actor.name })) as [Released];
  const after = { job: String(id), ...(job.collected && { matched: job.matched }), ...job.request };
  await recordAudit(tx, actor, { action: `deliveries.${job.kind}`, subject: `job ${id}`, after });
  await notify(tx.sql, "job");
  return { matched: job.matched, left_out: job.left_out, job_id: String(id) };
}

/** Gives a target the stored events that match, that it wants now, and that it has no delivery for. */
export async function startBackfill(
  ctx: Context,
  actor: Actor,
  id: string,
  request: BackfillRequest,
): Promise<BulkResult> {
  const { filter = {}, dry_run, keep, count_id } = request;
  const lane = await findConfiguredLane(ctx, id);
  if (lane.state === "disabled") {
    throw new TierhookError("conflict", `The target "${lane.name}" is disabled. Enable it first.`);
  }
  if (count_id) return startCounted(ctx, actor, "backfill", count_id, lane.id);
  const routing = await currentRouting(ctx);
  if (dry_run && !keep) return { ...(await findMissed(ctx.db.sql, routing, lane, filter)), job_id: null };

  const asked = { target: lane.target_key, filter };
  return openJob(ctx, actor, { kind: "backfill", request: [lane.id, request], asked, keep }, async (sql, job) => {
    const { left_out } = await findMissed(sql, routing, lane, filter, job);
    return countItems(sql, job, left_out, [lane.id]);
  });
}

const BATCH = 5000;
const STOPPED = { cause: "An emergency stop is in force.", next_step: "Lift it, then send them." };

const IS_MISSED = `${IS_LISTED} and ${LACKS_DELIVERY}`;
const READ_BATCH = `
  select seq from events e where e.seq between :low::bigint and :high::bigint and ${EVENT_FITS} and ${IS_MISSED}
  order by seq limit ${BATCH}`;
const NOTE_ITEMS = `
  insert into job_items (job_id, event_seq, slot, replays) select :job::int, unnest(:seqs::bigint[]), 0, 0`;

/** Counts them, and with a `job` notes them as its items. Each is judged whole, since a condition may read its data. */
async function findMissed(
  sql: Sql,
  routing: Routing,
  lane: LaneEntry,
  filter: NonNullable<BackfillRequest["filter"]>,
  job?: number,
): Promise<Counted> {
  const uses = lanesOf(routing.configuration).get(lane.target_key)?.uses ?? [];
  const targets = [...new Set(uses.map(({ target }) => target))];
  const asked = await matchOf(sql, routing.configuration, filter, true);
  const type = (asked.type ?? (await storedTypes(sql))).filter((one) => targets.some((target) => wants(target, one)));
  const match = await checked(sql, { ...asked, type, lane: lane.id }, IS_MISSED);

  let [matched, stopped] = [0, 0];
  for (let { low } = match; low <= match.high; ) {
    const batch = await readSeqs(sql, READ_BATCH, { ...match, low });
    const wanted = await wantedOf(sql, routing, batch, lane.id);
    const seqs = wanted.filter((one) => !one.stopped).map(({ seq }) => seq);
    if (job) await sql(NOTE_ITEMS, { job, seqs });
    matched += seqs.length;
    stopped += wanted.length - seqs.length;
    low = (batch[BATCH - 1] ?? match.high) + 1;
  }
  return { matched, left_out: stopped > 0 ? [{ ...STOPPED, count: stopped }] : [] };
}
