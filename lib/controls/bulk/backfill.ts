import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { lanesOf } from "@/lib/config/lanes";
import type { LaneEntry, Routing } from "@/lib/config/routing";
import { wants } from "@/lib/events/patterns";
import { EVENT_FITS, IS_LISTED, matchOf, readSeqs, storedTypes } from "@/lib/history/events/match";
import { checked } from "@/lib/history/events/search";
import { LACKS_DELIVERY, wantedOf } from "@/lib/queue/backfill";
import { currentRouting } from "@/lib/routing/current";
import { findConfiguredLane } from "../lane";
import { type Counted, countItems } from "./items";
import type { BackfillRequest, BulkResult } from "./schemas";
import { openJob, startCounted } from "./start";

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
