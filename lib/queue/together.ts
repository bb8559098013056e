import type { Sql } from "@/lib/base/db/sql";
import type { Write } from "@/lib/policy/lane/state";
import type { Memory } from "@/lib/policy/summaries/memory";
import { timestamp } from "./time";

const among = (table: string, columns: string): string => `
  select ${columns} from unnest($4::bigint[]) as member (seq),
  lateral (select ctid as place, * from ${table} where event_seq = member.seq offset 0) found
  where found.lane_id = (select id from owned)`;

/** Storing the memory also locks the lane's row, and checks that the lane has not changed hands. */
const statement = (changes: string): string => `
  with owned as (update lanes set memory = coalesce($3::json, memory) where id = $1 and fence = $2 returning id),
  members as materialized (${among("waiting_deliveries", "place, attempts - attempts_at_replay as used")})
  ${changes} select id from owned`;

/** The time until it is due again is taken off its age. */
const HOLD = statement(`, held as (
  update waiting_deliveries waiting
  set state = 'pending', held = $5, held_about = $6, due_at = ${timestamp("$7")},
      aged_from = with_pauses(aged_from, lane_id) + (${timestamp("$7")} - now())
  from members where waiting.ctid = members.place)`);

const RECALL = statement(`, recalled as (
  update waiting_deliveries set held = 'recalled', due_at = now()
  where lane_id = (select id from owned) and state = 'pending' and due_at > now() and held_about = any($5::text[]))`);

const TRIED = "($6::jsonb is not null)::int";
/** As in a single delivery's history, a long one loses an entry from its middle. */
const HISTORY = `case when $6::jsonb is null then history
  else (case when jsonb_array_length(history) < 50 then history else history - 10 end)
       || jsonb_set($6::jsonb, '{attempt}', to_jsonb(attempts + 1)) end`;
const IS_RETRIED = "($10::float8 is not null and used + 1 < $11::int)";

/** Each has its own allowance of attempts. One that became a dead letter while the summary was on its way has arrived too. */
const FOLLOW = statement(`, ended as (
  delete from waiting_deliveries waiting using members where waiting.ctid = members.place and not ${IS_RETRIED}
  returning waiting.*),
  finished as (
    insert into finished_deliveries (event_seq, slot, lane_id, created_at, replays, schema_version, priority,
                                     state, attempts, history, last_status, category, error_code)
    select event_seq, slot, lane_id, created_at, replays, schema_version, priority,
           case when $5 then 'delivered' else 'dead_letter' end, attempts + ${TRIED}, ${HISTORY},
           $7::smallint, $8::text, $9::text from ended),
  kept as (
    update waiting_deliveries waiting
    set state = 'retrying', due_at = ${timestamp("$10")}, attempts = attempts + 1, history = ${HISTORY},
        last_attempt_at = now(), last_status = $7, category = $8, error_code = $9
    from members where waiting.ctid = members.place and ${IS_RETRIED}),
  late as (
    update finished_deliveries finished
    set state = 'delivered', attempts = attempts + 1, history = ${HISTORY}, last_status = $7,
        category = null, error_code = null, finished_at = now()
    from (${among("finished_deliveries", "place")}) late
    where $5 and finished.ctid = late.place and finished.state <> 'delivered')`);

/** Makes one change to many of a lane's deliveries. False when the lane has changed hands, and nothing was written. */
export async function writeTogether(
  sql: Sql,
  lane: { id: number; fence: number },
  { members, change }: Write,
  memory: Memory | undefined,
): Promise<boolean> {
  const run = async (text: string, ...values: unknown[]): Promise<boolean> =>
    (await sql(text, [lane.id, lane.fence, JSON.stringify(memory), `{${members}}`, ...values])).length > 0;
  if ("hold" in change) return run(HOLD, change.hold, change.about, change.until);
  if ("recall" in change) return run(RECALL, change.recall);
  const { state, history, last_status, category, error_code } = change.like;
  const outcome = [state === "delivered", JSON.stringify(history?.at(-1)), last_status, category, error_code];
  return run(FOLLOW, ...outcome, change.retry_at, change.attempts_allowed);
}
