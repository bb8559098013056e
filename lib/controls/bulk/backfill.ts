import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { TierhookError } from "@/lib/base/errors";
import type { Actor } from "@/lib/base/roles";
import { lanesOf } from "@/lib/config/lanes";
import type { LaneEntry, Routing } from "@/lib/config/routing";
import { wants } from "@/lib/events/patterns";
import {
  binder,
  type EventMatch,
  matchConditions,
  matchesOf,
  ownConditions,
  storedTypes,
} from "@/lib/history/events/match";
import { seqRange, withoutChecks } from "@/lib/history/events/newest";
import { lacksDelivery, wantedAmong } from "@/lib/queue/backfill";
import { currentRouting } from "@/lib/routing/current";
import { findConfiguredLane } from "../lane";
import type { Collected } from "./collect";
import type { BackfillRequest, BulkResult } from "./schemas";
import { openJob, startCounted } from "./start";

const BATCH = 5000;
const STOPPED = { cause: "An emergency stop is in force.", next_step: "Lift it, then send them." };

type Filter = NonNullable<BackfillRequest["filter"]>;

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
    const note = (seqs: number[]): Promise<unknown> =>
      sql("insert into job_items (job_id, event_seq, slot, replays) select $1::int, unnest($2::bigint[]), 0, 0", [
        job,
        seqs,
      ]);
    const { matched, left_out } = await findMissed(sql, routing, lane, filter, note);
    await sql("update jobs set matched = $2, left_out = $3::jsonb, lanes = $4::int[] where id = $1", [
      job,
      matched,
      JSON.stringify(left_out),
      [lane.id],
    ]);
    return { matched, left_out };
  });
}

/** Counts them, and hands them to `note` batch by batch. Each is judged whole, since a condition may read its data. */
async function findMissed(
  sql: Sql,
  routing: Routing,
  lane: LaneEntry,
  filter: Filter,
  note?: (seqs: number[]) => Promise<unknown>,
): Promise<Collected> {
  const targets = [
    ...new Set(
      lanesOf(routing.configuration)
        .get(lane.target_key)
        ?.uses.map(({ target }) => target),
    ),
  ];
  const types = (await storedTypes(sql)).filter((type) => targets.some((target) => wants(target, type)));
  const { low, high } = await seqRange(sql, filter);
  const [newest] = await sql<{ seq: number | null }>("select max(seq) as seq from events");
  const values: unknown[] = [];
  const bind = binder(values);
  const matches: EventMatch[] = [];
  for (const match of await matchesOf(sql, routing.configuration, filter, true))
    matches.push(await withoutChecks(sql, match, { low, high }, (own) => [lacksDelivery(own(lane.id, "int"))]));
  const where = [
    `e.seq <= ${bind(Math.min(high, newest?.seq ?? 0), "bigint")}`,
    ...matchConditions({ type: types }, bind),
    ...ownConditions(filter, bind),
    `(${["false", ...matches.map((match) => ["true", ...matchConditions(match, bind)].join(" and "))].join(" or ")})`,
    lacksDelivery(bind(lane.id, "int")),
  ].join(" and ");

  let [matched, stopped] = [0, 0];
  for (let last: number | undefined = low - 1; last !== undefined; ) {
    const rows: { seq: number }[] = await sql(
      `select seq from events e where ${where} and seq > $${values.length + 1}::bigint order by seq limit ${BATCH}`,
      [...values, last],
    );
    const seqs = rows.map(({ seq }) => seq);
    const wanted = await wantedAmong(sql, routing, lane, seqs);
    const open = wanted.filter((one) => !one.stopped).map(({ seq }) => seq);
    await note?.(open);
    matched += open.length;
    stopped += wanted.length - open.length;
    last = seqs[BATCH - 1];
  }
  return { matched, left_out: stopped > 0 ? [{ ...STOPPED, count: stopped }] : [] };
}
