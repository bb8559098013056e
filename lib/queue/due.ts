import type { Sql } from "@/lib/base/db/sql";
import { type Gather, MOST_GATHERED } from "@/lib/policy/lane/gathering";
import { inState } from "./in-state";
import { NO_REWRITE, PASSED_OR_NEWER, WITH_GATE } from "./rewrites/gate";
import { ms, timestamp } from "./time";

const NOW = `greatest(now(), ${timestamp("$2")})`;

const listing = (condition: string, until: string, order: string, most = MOST_GATHERED): string => `
  (select event_seq, queued_under from waiting_deliveries
   where lane_id = $1 and ${condition} and due_at <= ${until} order by ${order} limit ${most})`;

/** On a held lane, a retry is due whenever the lane may try. */
const RETRIES_UNTIL = `case when $3 then 'infinity' else ${NOW} end`;

const LISTINGS = {
  urgent: `${listing(`urgent and ${inState("retrying")}`, RETRIES_UNTIL, "state, due_at")}
    union all ${listing(`urgent and ${inState("pending")}`, NOW, "state, due_at")}`,
  priority: listing(`priority and not urgent and $3 and ${inState("pending")}`, NOW, "state, due_at", 1000),
  ordinary: `${listing("not urgent and state = 'retrying'", RETRIES_UNTIL, "due_at")}
    union all ${listing("not urgent and state = 'pending'", NOW, "due_at")}`,
};

const nextDue = (state: string): string => `(
  select due_at from waiting_deliveries where lane_id = $1 and state = '${state}' and due_at > ${NOW} order by due_at limit 1)`;

/** The events of what is due in a lane that gathers, oldest first, and when the next will be due. */
export async function listDue(
  sql: Sql,
  laneId: number,
  { kind, now, held }: Gather,
): Promise<{ due: number[]; nextDueAt: number | null }> {
  const [row] = await sql<{ due: number[] | null; next: number | null }>(
    `${WITH_GATE}
     select (select json_agg(event_seq) from (select * from (${LISTINGS[kind]}) listed
                where ${kind === "ordinary" ? NO_REWRITE : PASSED_OR_NEWER} limit ${MOST_GATHERED}) due) as due,
            ceil(${ms(`least(${nextDue("pending")}, ${nextDue("retrying")})`)}) as next`,
    [laneId, now, held],
  );
  return { due: (row?.due ?? []).sort((a, b) => a - b), nextDueAt: row?.next ?? null };
}
