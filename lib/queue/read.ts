// The statements by which a lane reads its deliveries. None of them writes.
//
// `state between 'x' and 'x'` means `state = 'x'`. With `=`, Postgres drops `state` from the `order by`, and may then
// walk a slower index. `offset 0` keeps a look-up by key from being planned as a join.
import type { Sql } from "@/lib/base/db/sql";
import { rememberLast } from "@/lib/base/memoize";
import type { StoredEvent } from "@/lib/events/event";
import { accountOf, type Subject, type SubjectRow } from "@/lib/events/scope";
import type { Routable } from "@/lib/policy/destination";
import type { Delivery } from "@/lib/policy/lane/delivery";
import type { ReadAhead } from "@/lib/policy/lane/lane";
import type { Read } from "@/lib/policy/lane/line";
import { START } from "@/lib/policy/lane/position";
import type { LaneReview } from "@/lib/policy/lane/upkeep";

/**
 * While a rewrite goes through the lane, a read sees only what that has `reached`, and what was queued since its `version`.
 * A move from several lanes is in order only in the last. `id > 0` gives the planner an index to use.
 */
export const REWRITE = `rewrite as materialized (
  select count(*) > 0 as under_way, coalesce(max(version), 0) as version,
         coalesce(min(case when cardinality(lanes) = 1 or (lanes[1] = :lane and :lane <> all(into_lanes))
                           then last_event_seq else 0 end), ${Number.MAX_SAFE_INTEGER}) as reached
  from rewrites where id > 0 and holds and :lane::int = any(lanes || into_lanes))`;

/** A delivery's `aged_from` with the pauses that it sat through. Most are newer than the last, and skip the call. */
export const AGED_FROM = `round(ms(
  case when aged_from < (select time_of((pauses -> -1 ->> 1)::float8) from lanes where id = :lane)
       then with_pauses(aged_from, lane_id) else aged_from end))::bigint as aged_from`;

/** The columns of a stored event, over `events` and its `bytes`. A larger event than this is not read ahead. */
export const SMALL_EVENT = `
  event_id, type, to_char(occurred_at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') as occurred_at, correlation_id,
  pair_uid, account_provider, account_email, title, message, level, link, bytes,
  case when bytes <= :most_bytes then source end as source, case when bytes <= :most_bytes then scope end as scope,
  case when bytes <= :most_bytes then data end as data`;
export const BYTES =
  "octet_length(source) + octet_length(scope) + octet_length(data) + coalesce(octet_length(message), 0)";
export const READ_AHEAD_BYTES = 16 * 1024;

/**
 * The deliveries that `choice` picks from `untaken`, each beside the lane's row, in one snapshot.
 * With none to pick, it gives the lane's row alone. If the lane is another worker's, it gives nothing.
 */
const reading = (choice: string): string => `
  with ${REWRITE},
  untaken as not materialized (
    select * from waiting_deliveries where lane_id = :lane and event_seq not in (select unnest(:taken::bigint[]))),
  first_tries as not materialized (select * from untaken where state between 'pending' and 'pending'),
  retries as not materialized (select * from untaken where state between 'retrying' and 'retrying')
  select fence, breaker_epoch, (select config_version from installation),
         (select ms(due_at) from waiting_deliveries
          where lane_id = :lane and state = 'retrying' and due_at > time_of(:now) order by due_at limit 1) as next_due_at,
         delivery.*
  from lanes left join (
    select event_seq, slot, attempts, attempts_at_replay, replays, priority, urgent, schema_version, history,
           state = 'retrying' as retrying, round(ms(due_at))::bigint as due_at, ${AGED_FROM}, ${SMALL_EVENT}
    from (${choice}) chosen,
         lateral (select *, ${BYTES} as bytes from events where seq = event_seq offset 0) event) delivery on true
  where id = :lane and worker_id = :worker`;

const IS_CLEAR = "(queued_under >= (select version from rewrite) or event_seq <= (select reached from rewrite))";

/** Each rank from its position on: the retries that are due, and then first attempts. */
const READ_DUE = reading(`
  (select * from retries where urgent and due_at between time_of(:urgent_from) and time_of(:now) and ${IS_CLEAR}
   order by state, due_at, event_seq, slot limit :urgent)
  union all
  (select * from first_tries where urgent and due_at >= time_of(:urgent_from) and ${IS_CLEAR}
   order by state, due_at, event_seq, slot limit :urgent)
  union all
  (select * from retries
   where priority and not urgent and due_at between time_of(:priority_from) and time_of(:now) and ${IS_CLEAR}
   order by state, due_at, event_seq, slot limit :priority)
  union all
  (select * from first_tries where priority and not urgent and due_at >= time_of(:priority_from) and ${IS_CLEAR}
   order by state, due_at, event_seq, slot limit :priority)
  union all (
    -- These are read by time, where looking for those that a rewrite has reached would read them all.
    (select * from untaken where state = 'retrying' and not priority and not (select under_way from rewrite)
       and due_at between time_of(:ordinary_from) and time_of(:now)
     order by due_at, event_seq limit :ordinary)
    union all
    (select * from first_tries where not priority and event_seq between :from_event and (select reached from rewrite)
     order by state, event_seq, slot limit :ordinary)
    limit :ordinary)`);

/** For a resting lane. A probe takes the delivery whose last attempt is longest ago, and first one that has had none. */
const READ_PROBES = reading(`
  (select * from first_tries where urgent and ${IS_CLEAR} order by state, due_at, event_seq, slot limit :urgent)
  union all
  (select * from retries where urgent and ${IS_CLEAR} order by last_attempt_at, event_seq limit :urgent)
  union all
  (select * from first_tries where priority and not urgent and ${IS_CLEAR}
   order by state, due_at, event_seq, slot limit :priority)
  union all (
    (select * from first_tries where not priority and event_seq <= (select reached from rewrite)
     order by state, event_seq, slot limit :ordinary)
    union all
    (select * from untaken where state = 'retrying' and not urgent and not (select under_way from rewrite)
     order by last_attempt_at, event_seq limit :ordinary)
    limit :ordinary)`);

/** Due or not: a retry that is not due holds back what is behind it. */
const READ_IN_ORDER = reading(`
  with bounds as materialized (
    -- A replay or back-fill queues old events bit by bit. They are behind the lane's position, and nothing newer may pass.
    select (select case when sum(count) > 0 then 0 else :from_event::bigint end from lane_tallies
            where lane_id = :lane and state = 'pending' and cause = 'replay') as first,
           least((select reached from rewrite),
                 (select min(last_event_seq) from jobs
                  where state = 'running' and kind <> 'discard' and (not collected or :lane = any(lanes)))) as last)
  (select * from first_tries where event_seq between (select first from bounds) and (select last from bounds)
   order by state, event_seq, slot limit :ordinary)
  union all
  (select * from retries where event_seq <= (select last from bounds) order by state, event_seq, slot limit :ordinary)
  order by event_seq limit :ordinary`);

/** `data` is null for a large event. */
export type EventRow = Omit<StoredEvent, "data"> & SubjectRow & { data: string | null };

/** Deliveries that follow each other seldom differ in it, and the resolver is quicker for the same object. */
const sharedSubject = rememberLast(
  (pair: string | null, account_provider: string | null, account_email: string | null): Subject => ({
    pair,
    account: accountOf({ pair_uid: pair, account_provider, account_email }),
  }),
);
export const subjectIn = (row: SubjectRow): Subject =>
  sharedSubject(row.pair_uid, row.account_provider, row.account_email);

export function eventIn(row: EventRow): StoredEvent | undefined {
  const { event_id, type, occurred_at, correlation_id, source, scope, data, title, message, level, link } = row;
  if (data === null) return undefined;
  return { event_id, type, occurred_at, correlation_id, source, scope, data, title, message, level, link };
}

/** `taken` are the events of deliveries that the worker has already. Gives nothing when the lane is not this worker's. */
export async function readDeliveries(
  sql: Sql,
  { lane, worker, taken }: { lane: number; worker: string; taken: number[] },
  { now, ordered, resting, urgent, priority, ordinary, from = START }: Read,
): Promise<ReadAhead | undefined> {
  const statement = ordered ? READ_IN_ORDER : resting ? READ_PROBES : READ_DUE;
  const rows = await sql<ReadAhead & Delivery & EventRow>(statement, {
    ...{ lane, worker, taken: `{${taken}}`, now, urgent, priority, ordinary, most_bytes: READ_AHEAD_BYTES },
    from_event: from.event_seq,
    urgent_from: from.due_at.urgent,
    priority_from: from.due_at.priority,
    ordinary_from: from.due_at.ordinary,
  });
  if (!rows[0]) return undefined;
  const { fence, breaker_epoch, config_version, next_due_at, event_seq } = rows[0];
  const deliveries = event_seq === null ? [] : rows;
  for (const delivery of deliveries) {
    delivery.subject = subjectIn(delivery);
    delivery.event = eventIn(delivery);
  }
  return { fence, breaker_epoch, config_version, next_due_at, deliveries };
}

const READ_EVENT = `
  select event_id, type, to_char(occurred_at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') as occurred_at, correlation_id,
         source, scope, data, title, message, level, link
  from events where seq = :seq`;

export async function readEvent(sql: Sql, seq: number): Promise<StoredEvent | undefined> {
  return (await sql<StoredEvent>(READ_EVENT, { seq }))[0];
}

const AGED_AT_ONCE = 400;

/** `place` is text, which keeps the microseconds of `aged_from`. */
const READ_AGED = `
  with ${REWRITE}
  select event_seq, slot, attempts, attempts_at_replay, replays, history, ${AGED_FROM}, aged_from::text as place,
         type, pair_uid, account_provider, account_email
  from (select * from waiting_deliveries
        where lane_id = :lane and aged_from <= time_of(:aged_before) and not (select under_way from rewrite)
          and (aged_from, event_seq) > (:after_time::timestamptz, :after_event::bigint)
        order by aged_from, event_seq limit ${AGED_AT_ONCE}) aged,
       lateral (select * from events where seq = event_seq offset 0) event`;

/** One page of the deliveries that have waited since `agedBefore` or longer, without their events' text. */
export async function readAged(
  sql: Sql,
  lane: number,
  { agedBefore, after }: LaneReview,
): Promise<{ deliveries: Routable[]; next: LaneReview["after"] | null }> {
  const values = { lane, aged_before: agedBefore, after_time: after[0], after_event: after[1] };
  const rows = await sql<Routable & SubjectRow & { place: string }>(READ_AGED, values);
  const last = rows[AGED_AT_ONCE - 1];
  return {
    deliveries: rows.map((row) => ({ ...row, subject: subjectIn(row) })),
    next: last ? [last.place, last.event_seq] : null,
  };
}
