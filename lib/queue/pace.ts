import type { Sql } from "@/lib/base/db/sql";
import type { PaceClaim } from "@/lib/policy/pace";
import { run } from "./statement";

const ASK_PACE = `
  with granted as (
    insert into paces values (:key, now() + :cost_ms::float8 * interval '1 millisecond')
    on conflict (key) do update set clear_at = greatest(paces.clear_at, now()) + :cost_ms * interval '1 millisecond'
    where paces.clear_at <= now() + :ahead_ms::float8 * interval '1 millisecond'
    returning key)
  select case when exists (select from granted) then 0
              else greatest(1, (select ms(clear_at) - ms(now()) - :ahead_ms from paces where key = :key)) end as wait`;

/** Takes a pass from the service's pace and gives 0, or else says in how many milliseconds to ask again. */
export async function askPace(sql: Sql, { key, costMs, aheadMs }: PaceClaim): Promise<number> {
  const [row] = await run<{ wait: number }>(sql, ASK_PACE, { key, cost_ms: costMs, ahead_ms: aheadMs });
  return Math.ceil(row?.wait ?? 1);
}
