// A job's items: the deliveries that it will deal with. Once they are noted it can lose some, but never gain one.
import type { Sql } from "@/lib/base/db/sql";
import type { Routing } from "@/lib/config/routing";
import { SELECTED, type Selection } from "@/lib/history/deliveries/selection";
import { totalOf } from "@/lib/queue/tallies";
import { obstacleTo, type RoutingKey } from "../replay";
import type { LeftOut } from "./schemas";

export type Counted = { matched: number; left_out: LeftOut[] };

const NOTE_ITEMS = `
  insert into job_items (job_id, event_seq, slot, replays) select :job::int, d.event_seq, d.slot, d.replays from ${SELECTED}`;

export async function noteItems(sql: Sql, job: number, selection: Selection): Promise<void> {
  await sql(NOTE_ITEMS, { ...selection, job });
}

const COUNT_ITEMS = `
  update jobs set matched = (select count(*) from job_items where job_id = :job), collected = true,
                  left_out = left_out || :left_out::jsonb, lanes = :lanes::int[]
  where id = :job returning matched, left_out`;

/** Stores how many items a job has, what was left out of them, and the lanes that it will queue in. */
export async function countItems(
  sql: Sql,
  job: number,
  leftOut: LeftOut[] = [],
  lanes: number[] = [],
): Promise<Counted> {
  return (await sql(COUNT_ITEMS, { job, lanes, left_out: JSON.stringify(leftOut) }))[0] as Counted;
}

/**
 * A `RoutingKey` as text. Events from before and after an account or a pair was deleted may be routed differently, so the
 * last part says between which deletions the event came.
 */
const KEY = `
  row(d.lane_id, e.type, e.pair_uid, e.account_provider, e.account_email, width_bucket(e.seq, :deletions::bigint[]))::text`;

const deletionsIn = ({ configuration }: Routing): number[] =>
  configuration.deleted.map(({ last_event_seq }) => last_event_seq + 1).sort((a, b) => a - b);

const groupsOf = (deliveries: string): string => `
  select d.lane_id, e.type, e.pair_uid, e.account_provider, e.account_email, ${KEY} as key, min(e.seq) as event_seq, count(*)
  from ${deliveries} group by 1, 2, 3, 4, 5, 6`;
type KeyGroup = RoutingKey & { key: string; count: number };

/** Which deliveries could be sent, and why the others not. Those with the same key are judged once. */
function judge(routing: Routing, groups: KeyGroup[]): { open: KeyGroup[]; blocked: string[]; left_out: LeftOut[] } {
  const open: KeyGroup[] = [];
  const blocked: string[] = [];
  const byCause = new Map<string, LeftOut>();
  for (const group of groups) {
    const obstacle = obstacleTo(routing, group);
    if (obstacle) {
      blocked.push(group.key);
      byCause.set(obstacle.cause, { ...obstacle, count: group.count + (byCause.get(obstacle.cause)?.count ?? 0) });
    } else open.push(group);
  }
  return { open, blocked, left_out: [...byCause.values()].sort((a, b) => b.count - a.count) };
}

/** What a replay of the selection would take. */
export async function countSendable(sql: Sql, routing: Routing, selection: Selection): Promise<Counted> {
  const groups = await sql<KeyGroup>(groupsOf(SELECTED), { ...selection, deletions: deletionsIn(routing) });
  const { open, left_out } = judge(routing, groups);
  return { matched: totalOf(open), left_out };
}

const OF_ITEM = `
  lateral (select lane_id from finished_deliveries where event_seq = item.event_seq and slot = item.slot offset 0) d,
  lateral (select * from events where seq = item.event_seq offset 0) e`;
const GROUP_ITEMS = groupsOf(`job_items item, ${OF_ITEM} where job_id = :job`);
const DROP_ITEMS = `
  delete from job_items item
  where job_id = :job and exists (select from ${OF_ITEM} where ${KEY} = any(:blocked::text[]) offset 0)`;

/** Takes out of a replay's items those that could not be sent, and counts the rest. They keep their state and their cause. */
export async function dropUnsendable(sql: Sql, routing: Routing, job: number): Promise<Counted> {
  const deletions = deletionsIn(routing);
  const { open, blocked, left_out } = judge(routing, await sql(GROUP_ITEMS, { job, deletions }));
  if (blocked.length > 0) await sql(DROP_ITEMS, { job, deletions, blocked });
  return countItems(sql, job, left_out, [...new Set(open.map(({ lane_id }) => lane_id))]);
}
