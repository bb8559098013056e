import type { Sql } from "@/lib/base/db/sql";
import type { Category, DeliveryState } from "@/lib/events/delivery";

export interface Tally {
  lane_id: number;
  state: DeliveryState;
  /** Empty except for dead letters. */
  category: Category | "";
  /** For dead letters, what tells those of one category apart. For waiting ones, `replay` or empty. */
  cause: string;
  count: number;
}

const READ = `
  select lane_id, state, category, cause, sum(count)::bigint as count from lane_tallies
  where :lanes::int[] is null or lane_id = any(:lanes::int[])
  group by 1, 2, 3, 4 having sum(count) <> 0`;

/** How many deliveries there are, wherever there are any: in the given lanes, or in all. */
export function readTallies(sql: Sql, lanes?: number[] | null): Promise<Tally[]> {
  return sql(READ, { lanes });
}

export function totalOf(counted: { count: number }[]): number {
  return counted.reduce((total, { count }) => total + count, 0);
}

const COMPACT = `
  with taken as (
    delete from lane_tallies
    where ctid = any(array(select ctid from lane_tallies where writer <> 0 for update skip locked))
    returning *)
  insert into lane_tallies as tally (lane_id, state, category, cause, writer, count)
  select lane_id, state, category, cause, 0, sum(count) from taken
  group by 1, 2, 3, 4 having sum(count) <> 0 order by 1, 2, 3, 4
  on conflict (lane_id, state, category, cause, writer) do update set count = tally.count + excluded.count`;

/** Folds each connection's rows into those of writer 0, so that reading the counts stays quick. */
export async function compactTallies(sql: Sql): Promise<void> {
  await sql(COMPACT);
}
