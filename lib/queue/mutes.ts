import type { Sql } from "@/lib/base/db/sql";
import type { Mute } from "@/lib/problems/mutes";

/** The mutes that last now. */
export function activeMutes(sql: Sql): Promise<Mute[]> {
  return sql(
    `select id, ms(until) as until, problem_id, source_id, scope, target, text
     from mutes where id > 0 and until > now() order by id`,
  );
}
