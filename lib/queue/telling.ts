// The statements of a lane that tells a person how things stand. What it has told is written with its verdicts, in settle.ts.
import type { Sql } from "@/lib/base/db/sql";
import type { RowAsRead } from "@/lib/policy/lane/lane";
import type { Mute } from "@/lib/problems/mutes";
import type { Budget, ProblemNow, Said, Sibling, Telling, Waiter } from "@/lib/telling/item";
import { AGED_FROM, BYTES, type EventRow, READ_AHEAD_BYTES, REWRITE, SMALL_EVENT } from "./read";
import { ACTIVE_MUTES } from "./reminders";

export type Listed = Omit<Waiter["delivery"], "type" | "subject" | "bytes">;

/** Those that are held are due later, so they cannot crowd out new ones. */
const LIST_WAITING = `
  with ${REWRITE},
  waiting as not materialized (select * from waiting_deliveries where lane_id = :lane)
  select fence, breaker_epoch, (select config_version from installation), (select under_way from rewrite) as rewriting,
         (select json_agg(delivery) from (
            select event_seq, slot, attempts, attempts_at_replay, replays, priority, urgent, schema_version, history, held,
                   reminder, state = 'retrying' as retrying, round(ms(due_at)) as due_at, ms(created_at) as created_at,
                   ${AGED_FROM}
            from ((select * from waiting where urgent order by state, due_at limit :most)
                  union all
                  (select * from waiting where state = 'retrying' and not urgent order by due_at limit :most)
                  union all
                  (select * from waiting where state = 'pending' and not urgent order by due_at limit :most)) listed
            where queued_under >= (select version from rewrite) or event_seq <= (select reached from rewrite)) delivery
         ) as listed
  from lanes where id = :lane and worker_id = :worker`;

/** What waits in a lane: `most` each of the urgent, the retries and the rest. Gives nothing when the lane is not this worker's. */
export async function listWaiting(
  sql: Sql,
  lane: number,
  worker: string,
  most: number,
): Promise<(RowAsRead & { rewriting: boolean; listed: Listed[] | null }) | undefined> {
  return (await sql<never>(LIST_WAITING, { lane, worker, most }))[0];
}

const READ_EVENTS = `
  select seq, ${SMALL_EVENT},
         array(select json_build_object('key', (select key from problems where id = problem_id), 'role', role)
               from problem_events where event_seq = seq) as links
  from unnest(:seqs::bigint[]) as wanted (id),
       lateral (select *, ${BYTES} as bytes from events where seq = wanted.id offset 0) event`;

export type LinkedEvent = EventRow & { seq: number; bytes: number; links: Said["links"] };

export function readLinkedEvents(sql: Sql, seqs: number[]): Promise<LinkedEvent[]> {
  return sql(READ_EVENTS, { seqs, most_bytes: READ_AHEAD_BYTES });
}

const READ_SITUATION = `
  select
    (select json_agg(problem) from unnest(:keys::text[]) as wanted (topic), lateral (
       select key, id, level, title, pair_uid, account_provider, account_email, watch_id, reopened, closed_by,
              round(ms(opened_at)) as opened_at,
              round(ms(closed_at)) as closed_at, round(ms(acknowledged_at)) as acknowledged_at,
              exists (select from tellings where problem_id = problems.id and open and lane_id <> :lane
                        and (select name from lanes where id = tellings.lane_id) = (select name from lanes where id = :lane)
                     ) as told_elsewhere,
              -- The event that last opened or closed it, if that waits here.
              (select event_seq from waiting_deliveries where event_seq = turn_seq and lane_id + 0 = :lane limit 1) as turn_seq
       from problems where key = wanted.topic order by generation desc limit 1) problem) as problems,
    (select json_agg(telling) from unnest(:keys::text[]) as wanted (key), lateral (
       select topic, open, problem_id, level, event_seq, round(ms(told_at)) as told_at, unsure, repeats
       from tellings where lane_id = :lane and topic = wanted.key offset 0) telling) as tellings,
    (select json_agg(budget) from (
       select sender, round(ms(last_at)) as last_at, ages, round(ms(storm_since)) as storm_since, parts
       from budgets where lane_id = :lane) budget) as budgets,
    (select json_agg(mute) from (${ACTIVE_MUTES}) mute) as mutes,
    (select json_agg(sibling) from (
       select event_seq, lane_id, bool_or(stuck) as stuck from unnest(:delayed::bigint[]) as wanted (seq), lateral (
         select event_seq, lane_id, state = 'retrying' or held is not distinct from 'mute' or (
                  select lanes.state = 'paused' or (breaker_opened_at is not null and (held is null or due_at <= now()))
                  from lanes where id = lane_id) as stuck
         from waiting_deliveries where event_seq = wanted.seq
         union all
         select event_seq, lane_id, state = 'dead_letter' or error_code is not distinct from 'muted'
         from finished_deliveries where event_seq = wanted.seq offset 0) other
       where lane_id <> :lane group by 1, 2) sibling) as siblings`;

interface StoredSituation {
  problems: (ProblemNow & { key: string; turn_seq: number | null })[] | null;
  tellings: Telling[] | null;
  budgets: Budget[] | null;
  mutes: Mute[] | null;
  siblings: Sibling[] | null;
}

/** How these topics stand, in one snapshot. `delayed` are the events whose fate in other lanes matters. */
export async function readSituation(
  sql: Sql,
  lane: number,
  keys: string[],
  delayed: number[],
): Promise<StoredSituation> {
  return (await sql<StoredSituation>(READ_SITUATION, { lane, keys, delayed }))[0] as StoredSituation;
}

const WRITE_AHEAD = `
  with link as (
    insert into ack_links select :token_hash::text, :lane::int, :title::text, :named::jsonb, now() + interval '7 days'
    where :token_hash is not null
    on conflict (token_hash) do update set expires_at = excluded.expires_at)
  insert into tellings (lane_id, topic, open, problem_id, level, event_seq, told_at, unsure, repeats)
  select :lane, topic, open, problem_id, level, event_seq, now(), true, 0
  from json_to_recordset(:unsure::json) as telling (topic text, open boolean, problem_id bigint, level text, event_seq bigint)
  on conflict (lane_id, topic) do update
  set open = excluded.open, problem_id = excluded.problem_id, level = excluded.level, event_seq = excluded.event_seq,
      told_at = now(), unsure = true, repeats = 0, reminders = 0`;

/** Before a message leaves: its link must work, and after a crash the lane must know what the person may believe. */
export async function writeAhead(
  sql: Sql,
  lane: number,
  { unsure, title, named }: { unsure: Telling[]; title: string; named: object },
  token_hash: string | null,
): Promise<void> {
  if (unsure.length === 0 && !token_hash) return;
  await sql(WRITE_AHEAD, {
    lane,
    token_hash,
    title,
    named: JSON.stringify(named),
    unsure: JSON.stringify(unsure),
  });
}
