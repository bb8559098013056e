import type { Sql } from "@/lib/base/db/sql";
import type { Category } from "@/lib/events/delivery";

/**
 * Turns the waiting deliveries that meet `condition` into dead letters, and says how many each lane lost.
 * The condition and the time are SQL over `waiting_deliveries waiting`, and `values` are their `$1`, `$2`, ….
 * The caller holds the lanes' rows, or its condition skips locked deliveries.
 */
export function deadLetter(
  sql: Sql,
  category: Category,
  condition: string,
  values: unknown[],
  finishedAt = "now()",
): Promise<{ lane_id: number; count: number }[]> {
  return sql(
    `with moved as (delete from waiting_deliveries waiting where ${condition} returning *),
     dead as (
       insert into finished_deliveries (event_seq, slot, lane_id, created_at, attempts, replays, schema_version,
                                        priority, state, last_status, category, error_code, history, finished_at)
       select event_seq, slot, lane_id, created_at, attempts, replays, schema_version,
              priority, 'dead_letter', last_status, $${values.length + 1}::text, error_code, history, ${finishedAt}
       from moved returning lane_id)
     select lane_id, count(*) from dead group by lane_id`,
    [...values, category],
  );
}
