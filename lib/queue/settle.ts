import type { Sql } from "@/lib/base/db/sql";
import { column } from "./column";
import { type LaneReport, loneAttempt } from "./report";

/** The verdicts as rows. `columnsOf` makes the parameters. */
const VERDICTS = `unnest(
    cells(:lane_ids)::int[], cells(:event_seqs)::bigint[], cells(:slots)::int[], cells(:replays)::int[], cells(:states),
    cells(:to_lanes)::int[], cells(:held), cells(:attempts)::int[], cells(:histories)::jsonb[], cells(:sent_ats)::bigint[],
    cells(:latencies)::int[], cells(:statuses)::smallint[], cells(:categories), cells(:error_codes),
    cells(:attempt_ats)::float8[], cells(:due_ats)::float8[]
  ) as verdict (lane_id, event_seq, slot, replays, state, to_lane, held, attempts, history, sent_at, latency_ms,
                last_status, category, error_code, last_attempt_at, due_at)`;

function columnsOf(reports: LaneReport[]): Record<string, string | null> {
  const verdicts = reports.flatMap((report) => report.verdicts);
  const laneIds = reports.flatMap(({ lane, verdicts }) => verdicts.map(() => lane.id));
  return {
    lane_ids: column(laneIds, (id) => id),
    event_seqs: column(verdicts, ({ event_seq }) => event_seq),
    slots: column(verdicts, ({ slot }) => slot),
    replays: column(verdicts, ({ replays }) => replays),
    states: column(verdicts, ({ state }) => state),
    to_lanes: column(verdicts, ({ to_lane }) => to_lane),
    held: column(verdicts, ({ held }) => held),
    attempts: column(verdicts, ({ attempts }) => attempts),
    histories: column(verdicts, (verdict) => (loneAttempt(verdict) ? null : JSON.stringify(verdict.history))),
    sent_ats: column(verdicts, (verdict) => loneAttempt(verdict)?.at),
    latencies: column(verdicts, (verdict) => loneAttempt(verdict)?.latency_ms),
    statuses: column(verdicts, ({ last_status }) => last_status),
    categories: column(verdicts, ({ category }) => category),
    error_codes: column(verdicts, ({ error_code }) => error_code),
    attempt_ats: column(verdicts, ({ last_attempt_at }) => last_attempt_at),
    due_ats: column(verdicts, ({ due_at }) => due_at),
  };
}

/** Rows are found by key first and then written by `ctid`, which leaves the planner no worse way to join them. */
const SETTLE = `
  with locked as (select id from lanes where id = any(:lanes::int[]) for no key update skip locked),
  owned as (
    update lanes set
      -- The breaker is written only if nobody else has written it since the worker read it.
      (breaker_failures, failed_probes, failed_tries, failed_producer_event,
       breaker_opened_at, next_probe_at, hold_until, failing_since) = (
        select report.breaker_failures, report.failed_probes, report.failed_tries, report.failed_producer_event,
               time_of(report.breaker_opened_at), time_of(report.next_probe_at), time_of(report.hold_until),
               time_of(report.failing_since)
        where report.breaker_epoch = lanes.breaker_epoch
        union all
        select lanes.breaker_failures, lanes.failed_probes, lanes.failed_tries, lanes.failed_producer_event,
               lanes.breaker_opened_at, lanes.next_probe_at, lanes.hold_until, lanes.failing_since
        where report.breaker_epoch <> lanes.breaker_epoch),
      (last_failure_at, last_failure_category, last_failure_code, last_failure_status) = (
        select time_of(report.last_failure_at), report.last_failure_category, report.last_failure_code,
               report.last_failure_status
        where report.last_failure_at is not null
        union all
        select lanes.last_failure_at, lanes.last_failure_category, lanes.last_failure_code, lanes.last_failure_status
        where report.last_failure_at is null),
      last_attempt_at = coalesce(time_of(report.last_attempt_at), lanes.last_attempt_at),
      last_delivered_at = coalesce(time_of(report.last_delivered_at), lanes.last_delivered_at),
      refused_recipients = case when report.last_delivered_at is null then lanes.refused_recipients
                                else coalesce(report.refused_recipients, '{}') end
    from json_to_recordset(:reports::json) as report (
      id int, fence int, breaker_epoch int, breaker_failures int, failed_probes int, failed_tries int,
      failed_producer_event boolean, breaker_opened_at float8, next_probe_at float8, hold_until float8,
      failing_since float8, last_attempt_at float8, last_delivered_at float8, last_failure_at float8,
      last_failure_category text, last_failure_code text, last_failure_status smallint, refused_recipients text[],
      delivered int, failed int, latency_sum_ms bigint, latency_counts bigint[], latency_max_ms int)
    where lanes.id = report.id and lanes.fence = report.fence and report.id = any(array(select id from locked))
    returning lanes.id, report.delivered, report.failed, report.latency_sum_ms, report.latency_counts,
              report.latency_max_ms),
  -- A delivery that arrived is delivered, whatever has happened to its row meanwhile.
  found as materialized (
    select verdict.*, waiting.place, verdict.history is not null or verdict.sent_at is not null as tried
    from ${VERDICTS}, lateral (
      select ctid as place, replays, lane_id from waiting_deliveries
      where event_seq = verdict.event_seq and slot = verdict.slot offset 0) waiting
    where verdict.lane_id = any(array(select id from owned))
      and (verdict.state = 'delivered' or (waiting.replays, waiting.lane_id) = (verdict.replays, verdict.lane_id))),
  ended as (
    delete from waiting_deliveries waiting using found
    where waiting.ctid = found.place and found.due_at is null
    returning waiting.event_seq, waiting.slot, found.lane_id, waiting.created_at, waiting.replays,
              waiting.schema_version, waiting.priority, found.state, coalesce(found.attempts, waiting.attempts),
              coalesce(found.history, waiting.history), case when tried then found.last_status else waiting.last_status end,
              found.category, found.error_code, time_of(found.sent_at), found.latency_ms),
  finished as (
    insert into finished_deliveries (event_seq, slot, lane_id, created_at, replays, schema_version, priority,
                                     state, attempts, history, last_status, category, error_code, sent_at, latency_ms)
    select * from ended),
  kept as (
    update waiting_deliveries waiting
    set state = coalesce(found.state, waiting.state), held = coalesce(found.held, waiting.held),
        -- Only a hold, or an attempt that counts, can make it due later. After a probe or a move the earlier time stays.
        due_at = least(time_of(found.due_at), case when found.attempts is null and found.held is null then waiting.due_at end),
        -- It does not age while it is held.
        aged_from = case when found.held is not null then with_pauses(aged_from, waiting.lane_id) + (time_of(found.due_at)
                           - case when waiting.held is null then now() else greatest(now(), waiting.due_at) end)
                         when found.to_lane is not null then with_pauses(aged_from, waiting.lane_id) else aged_from end,
        lane_id = coalesce(found.to_lane, waiting.lane_id),
        queued_under = case when found.to_lane is null then queued_under else (select config_version from installation) end,
        attempts = coalesce(found.attempts, waiting.attempts), history = coalesce(found.history, waiting.history),
        last_status = case when tried then found.last_status else waiting.last_status end,
        error_code = case when tried then found.error_code else waiting.error_code end,
        category = coalesce(found.category, waiting.category),
        last_attempt_at = coalesce(time_of(found.last_attempt_at), waiting.last_attempt_at)
    from found where waiting.ctid = found.place and found.due_at is not null),
  counted as (
    insert into lane_stats as stats
    select id, span, bucket, delivered, failed, latency_sum_ms, latency_counts, latency_max_ms
    from owned, (values (60, date_trunc('minute', now())), (3600, date_trunc('hour', now())), (0, 'epoch')) spans (span, bucket)
    where delivered + failed > 0
    on conflict (lane_id, span_seconds, bucket) do update
    set delivered = stats.delivered + excluded.delivered, failed = stats.failed + excluded.failed,
        latency_sum_ms = stats.latency_sum_ms + excluded.latency_sum_ms,
        latency_max_ms = greatest(stats.latency_max_ms, excluded.latency_max_ms),
        latency_counts = array(select a + b from unnest(stats.latency_counts, excluded.latency_counts) as counts (a, b))),
  -- What people have been told, by the messages that arrived. Of two that were in flight together, the later counts.
  told as (
    insert into tellings as was (lane_id, topic, open, problem_id, level, event_seq, told_at, unsure, repeats)
    select distinct on (lane_id, topic) lane_id, topic, open, problem_id, level, event_seq, now(), false, repeats
    from json_populate_recordset(null::tellings, :tellings::json) where lane_id = any(array(select id from owned))
    order by lane_id, topic, event_seq desc
    on conflict (lane_id, topic) do update
    set open = excluded.open, problem_id = excluded.problem_id, level = excluded.level, event_seq = excluded.event_seq,
        told_at = now(), unsure = false, repeats = excluded.repeats
    returning problem_id, lane_id),
  heard as (
    insert into problem_hearers select problem_id, lane_id, now() from told where problem_id is not null
    on conflict (problem_id, lane_id) do update set told_at = now()),
  spent as (
    insert into budgets
    select distinct on (lane_id, sender) lane_id, sender, time_of(last_at), ages, time_of(storm_since), parts
    from json_to_recordset(:budgets::json) as budget (lane_id int, sender text, last_at float8, ages int[], storm_since float8, parts int)
    where lane_id = any(array(select id from owned)) order by lane_id, sender, last_at desc
    on conflict (lane_id, sender) do update
    set last_at = excluded.last_at, ages = excluded.ages, storm_since = excluded.storm_since, parts = excluded.parts)
  select array(select id from locked) as locked, array(select id from owned) as owned,
         (select count(*) from ended where state = 'delivered') as delivered`;

/** A stop, an overflow or a removal made these dead letters while their requests were in flight. */
const DELIVER_LATE = `
  update finished_deliveries finished
  set state = 'delivered', attempts = verdict.attempts, last_status = verdict.last_status,
      history = coalesce(verdict.history, finished.history),
      sent_at = time_of(verdict.sent_at), latency_ms = verdict.latency_ms,
      category = null, error_code = null, finished_at = now()
  from ${VERDICTS}, lateral (
    select ctid as place, state from finished_deliveries
    where event_seq = verdict.event_seq and slot = verdict.slot offset 0) found
  where finished.ctid = found.place and found.state <> 'delivered' and verdict.state = 'delivered'`;

/** `busy`: someone else holds the lane's row, so write it later. `lost`: the lane has changed hands. */
export type Settlement = "settled" | "busy" | "lost";

/** Writes the reports of any number of lanes, at most one each, in one statement. */
export async function settle(sql: Sql, reports: LaneReport[]): Promise<Settlement[]> {
  const told = reports.flatMap(({ verdicts }) => verdicts.flatMap((verdict) => verdict.told ?? []));
  const [result] = await sql<{ locked: number[]; owned: number[]; delivered: number }>(SETTLE, {
    lanes: reports.map(({ lane }) => lane.id),
    reports: JSON.stringify(reports.map(({ lane, breaker, stats }) => ({ ...lane, ...breaker, ...stats }))),
    tellings: JSON.stringify(told.flatMap(({ tellings }) => tellings)),
    budgets: JSON.stringify(told.flatMap(({ budgets }) => budgets)),
    ...columnsOf(reports),
  });
  const locked = new Set(result?.locked);
  const owned = new Set(result?.owned);

  const written = reports.filter(({ lane }) => owned.has(lane.id));
  const delivered = written.flatMap(({ verdicts }) => verdicts.filter(({ state }) => state === "delivered"));
  if (delivered.length !== result?.delivered) await sql(DELIVER_LATE, columnsOf(written));
  return reports.map(({ lane: { id } }) => {
    if (owned.has(id)) return "settled";
    return locked.has(id) ? "lost" : "busy";
  });
}
