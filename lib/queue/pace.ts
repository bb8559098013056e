import type { Sql } from "@/lib/base/db/sql";
import type { Turn } from "@/lib/policy/pace";
import { ms } from "./time";

const span = (milliseconds: string): string => `${milliseconds}::float8 * interval '1 millisecond'`;

/** Takes the turn and gives 0, or else says in how many milliseconds to ask again. */
export async function takeTurnInPace(sql: Sql, { key, costMs, aheadMs }: Turn): Promise<number> {
  const [row] = await sql<{ wait: number }>(
    `with taken as (
       insert into paces values ($1, now() + ${span("$2")})
       on conflict (key) do update set clear_at = greatest(paces.clear_at, now()) + ${span("$2")}
       where paces.clear_at <= now() + ${span("$3")} returning key)
     select case when exists (select from taken) then 0
                 else greatest(1, (select ${ms("clear_at - now()")} - $3::float8 from paces where key = $1)) end as wait`,
    [key, costMs, aheadMs],
  );
  return Math.ceil(row?.wait ?? 1);
}
