import type { Sql } from "@/lib/base/db/sql";
import type { Routing } from "@/lib/config/routing";
import type { Snapshot } from "@/lib/history/deliveries/selection";
import { totalOf } from "@/lib/queue/tallies";
import { obstacleTo, type RoutingKey } from "../replay";
import type { Job, LeftOut } from "./schemas";

export interface Collected {
  matched: number;
  left_out: LeftOut[];
}

/** Notes what the snapshot finds as the job's items. After this the job can lose items, but never gain any. */
export async function collect(
  sql: Sql,
  routing: Routing,
  job: { id: number; kind: Job["kind"] },
  { query, values }: Snapshot,
): Promise<Collected> {
  await sql(
    `with noted as (
       insert into job_items (job_id, event_seq, slot, replays)
       select $${values.length + 1}::int, * from (${query}) matched returning 1)
     update jobs set matched = (select count(*) from noted), collected = true where id = $${values.length + 1}::int`,
    [...values, job.id],
  );
  return dropUnsendable(sql, routing, job);
}

/** Takes out of a replay's items those that could not be sent. They keep their state and their cause. */
export async function dropUnsendable(
  sql: Sql,
  routing: Routing,
  job: { id: number; kind: Job["kind"] },
): Promise<Collected> {
  const items = { query: "select event_seq, slot from job_items where job_id = $1", values: [job.id] };
  const { open, blocked, left_out } =
    job.kind === "replay" ? await sortBySendable(sql, routing, items) : { open: [], blocked: [], left_out: [] };
  if (blocked.length > 0) {
    await sql(
      `delete from job_items item where job_id = $1 and exists (
         select from ${LANE_AND_EVENT} where row(${routingKeyColumns(routing)})::text in (select unnest($2::text[])) offset 0)`,
      [job.id, blocked.map(({ key }) => key)],
    );
  }
  const [collected] = await sql<Collected>(
    `update jobs set matched = matched - $2::int, left_out = left_out || $3::jsonb, lanes = $4::int[]
     where id = $1 returning matched, left_out`,
    [job.id, totalOf(blocked), JSON.stringify(left_out), [...new Set(open.map(({ lane_id }) => lane_id))]],
  );
  return collected as Collected;
}

const LANE_AND_EVENT = `
  lateral (select lane_id from finished_deliveries where event_seq = item.event_seq and slot = item.slot offset 0) d,
  lateral (select * from events where seq = item.event_seq offset 0) e`;

/** A deleted level binds only older events, so the last column numbers the stretches between deletions. */
function routingKeyColumns({ configuration }: Routing): string {
  const edges = configuration.deleted.map(({ last_event_seq }) => last_event_seq + 1).sort((a, b) => a - b);
  return `lane_id, type, pair_uid, account_provider, account_email, width_bucket(e.seq, '{${edges}}'::bigint[])`;
}

type KeyGroup = RoutingKey & { key: string; count: number };

/** Which of a snapshot's deliveries could be sent. Those with the same `RoutingKey` are judged once. */
export async function sortBySendable(
  sql: Sql,
  routing: Routing,
  { query, values }: Snapshot,
): Promise<{ open: KeyGroup[]; blocked: KeyGroup[]; left_out: LeftOut[] }> {
  const columns = routingKeyColumns(routing);
  const groups = await sql<KeyGroup>(
    `select ${columns}, row(${columns})::text as key, min(e.seq) as event_seq, count(*)
     from (${query}) item, ${LANE_AND_EVENT} group by ${columns}`,
    values,
  );
  const open: KeyGroup[] = [];
  const blocked: KeyGroup[] = [];
  const byCause = new Map<string, LeftOut>();
  for (const group of groups) {
    const obstacle = obstacleTo(routing, group);
    (obstacle ? blocked : open).push(group);
    if (!obstacle) continue;
    byCause.set(obstacle.cause, { ...obstacle, count: group.count + (byCause.get(obstacle.cause)?.count ?? 0) });
  }
  return { open, blocked, left_out: [...byCause.values()].sort((a, b) => b.count - a.count) };
}

/** Lets a job run that has its items. One with none is done. */
export async function setRunning(sql: Sql, id: number): Promise<void> {
  await sql(
    `update jobs set state = case matched when 0 then 'done' else 'running' end, created_at = clock_timestamp(),
                     finished_at = case matched when 0 then clock_timestamp() end
     where id = $1`,
    [id],
  );
}
