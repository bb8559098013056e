import { type Cell, cells, column } from "@/lib/base/db/columns";
import type { Sql } from "@/lib/base/db/sql";
import type { Verdict } from "@/lib/policy/verdict";
import { loneAttempt } from "./lone-attempt";
import type { LaneReport } from "./report";
import { timestamp } from "./time";

/** Written only if nobody else has written the breaker since the worker read it. */
function breakerColumn(column: string, value = `report.${column}`): string {
  return `${column} = case when report.breaker_epoch = lanes.breaker_epoch then ${value} else lanes.${column} end`;
}

const BREAKER_COUNTS = ["breaker_failures", "failed_probes", "failed_tries", "failed_producer_event"];
const BREAKER_TIMES = ["breaker_opened_at", "next_probe_at", "hold_until", "failing_since"];
const LAST_TIMES = ["last_attempt_at", "last_delivered_at", "last_failure_at"];
const LAST_FAILURE = ["last_failure_category", "last_failure_code", "last_failure_status"];

const LANE_COLUMNS = [
  ...BREAKER_COUNTS.map((column) => breakerColumn(column)),
  ...BREAKER_TIMES.map((column) => breakerColumn(column, timestamp(`report.${column}`))),
  ...LAST_TIMES.map((column) => `${column} = coalesce(${timestamp(`report.${column}`)}, lanes.${column})`),
  `refused_recipients = case when report.last_delivered_at is null then lanes.refused_recipients
                             else coalesce(report.refused_recipients, '{}') end`,
  ...LAST_FAILURE.map(
    (column) => `${column} = case when report.last_failure_at is null then lanes.${column} else report.${column} end`,
  ),
];

/** After an attempt that got no status, the old `last_status` is cleared. */
const LAST_STATUS = `case when found.history is null and found.sent_at is null then waiting.last_status
                          else found.last_status end`;

/** Only an attempt that counts can make `due_at` later. After a probe or a move, the earlier time stays. */
const DUE_AT = `least(${timestamp("found.due_at")}, case when found.attempts is null then waiting.due_at end)`;

const VERDICT_COLUMNS: [name: string, type: string, cellOf: (verdict: Verdict) => Cell][] = [
  ["event_seq", "bigint", ({ event_seq }) => event_seq],
  ["slot", "int", ({ slot }) => slot],
  ["replays", "int", ({ replays }) => replays],
  ["state", "text", ({ state }) => state],
  ["to_lane", "int", ({ to_lane }) => to_lane],
  ["attempts", "int", ({ attempts }) => attempts],
  ["history", "jsonb", (verdict) => (loneAttempt(verdict) ? null : JSON.stringify(verdict.history))],
  ["sent_at", "bigint", (verdict) => loneAttempt(verdict)?.at],
  ["latency_ms", "int", (verdict) => loneAttempt(verdict)?.latency_ms],
  ["last_status", "smallint", ({ last_status }) => last_status],
  ["category", "text", ({ category }) => category],
  ["error_code", "text", ({ error_code }) => error_code],
  ["last_attempt_at", "float8", ({ last_attempt_at }) => last_attempt_at],
  ["due_at", "float8", ({ due_at }) => due_at],
];

/** SQL for the verdicts that `columnsOf` puts in the parameters from `first` on. */
function verdictsFrom(first: number): string {
  const arrays = VERDICT_COLUMNS.map(([, type], index) => cells(first + 1 + index, type));
  return `unnest(${cells(first, "int")}, ${arrays}) as verdict (lane_id, ${VERDICT_COLUMNS.map(([name]) => name)})`;
}

function columnsOf(reports: LaneReport[]): (string | null)[] {
  const verdicts = reports.flatMap(({ verdicts }) => verdicts);
  const laneIds = reports.flatMap(({ lane, verdicts }) => verdicts.map(() => lane.id));
  return [column(laneIds, (id) => id), ...VERDICT_COLUMNS.map(([, , cellOf]) => column(verdicts, cellOf))];
}

/**
 * Rows are found by key first and then written by `ctid`, which leaves the planner no worse way to join them.
 * A delivery that arrived is delivered, whatever has happened to its row meanwhile.
 */
const SETTLE = `
  with locked as (select id from lanes where id = any($1::int[]) for no key update skip locked),
  owned as (
    update lanes set ${LANE_COLUMNS}
    from json_to_recordset($2::json) as report (
      id int, fence int, breaker_epoch int, breaker_failures int, failed_probes int, failed_tries int,
      failed_producer_event boolean, ${[...BREAKER_TIMES, ...LAST_TIMES].map((column) => `${column} float8`)},
      last_failure_category text, last_failure_code text, last_failure_status smallint, refused_recipients text[],
      delivered int, failed int, latency_sum_ms bigint, latency_counts bigint[], latency_max_ms int)
    where lanes.id = report.id and lanes.fence = report.fence and report.id = any(array(select id from locked))
    returning lanes.id, report.delivered, report.failed, report.latency_sum_ms, report.latency_counts,
              report.latency_max_ms
  ),
  found as materialized (
    select verdict.*, waiting.place
    from ${verdictsFrom(3)},
    lateral (
      select ctid as place, replays, lane_id from waiting_deliveries
      where event_seq = verdict.event_seq and slot = verdict.slot offset 0) waiting
    where verdict.lane_id = any(array(select id from owned))
      and (verdict.state = 'delivered' or (waiting.replays, waiting.lane_id) = (verdict.replays, verdict.lane_id))
  ),
  ended as (
    delete from waiting_deliveries waiting using found
    where waiting.ctid = found.place and found.state in ('delivered', 'dead_letter')
    returning waiting.event_seq, waiting.slot, found.lane_id, waiting.created_at, waiting.replays,
              waiting.schema_version, waiting.priority, found.state, coalesce(found.attempts, waiting.attempts),
              coalesce(found.history, waiting.history), ${LAST_STATUS}, found.category, found.error_code,
              ${timestamp("found.sent_at")}, found.latency_ms
  ),
  finished as (
    insert into finished_deliveries (event_seq, slot, lane_id, created_at, replays, schema_version, priority,
                                     state, attempts, history, last_status, category, error_code, sent_at, latency_ms)
    select * from ended
  ),
  kept as (
    update waiting_deliveries waiting
    set state = coalesce(found.state, waiting.state), lane_id = coalesce(found.to_lane, waiting.lane_id),
        due_at = ${DUE_AT},
        aged_from = case when found.to_lane is null then aged_from else with_pauses(aged_from, waiting.lane_id) end,
        queued_under = case when found.to_lane is null then queued_under else (select config_version from installation) end,
        attempts = coalesce(found.attempts, waiting.attempts),
        history = coalesce(found.history, waiting.history), last_status = ${LAST_STATUS},
        category = coalesce(found.category, waiting.category),
        error_code = case when found.history is null then waiting.error_code else found.error_code end,
        last_attempt_at = coalesce(${timestamp("found.last_attempt_at")}, waiting.last_attempt_at)
    from found where waiting.ctid = found.place and found.due_at is not null
  ),
  counted as (
    insert into lane_stats as stats
    select id, span, bucket, delivered, failed, latency_sum_ms, latency_counts, latency_max_ms
    from owned, (values (60, date_trunc('minute', now())), (3600, date_trunc('hour', now())), (0, 'epoch')) spans (span, bucket)
    where delivered + failed > 0
    on conflict (lane_id, span_seconds, bucket) do update
    set delivered = stats.delivered + excluded.delivered, failed = stats.failed + excluded.failed,
        latency_sum_ms = stats.latency_sum_ms + excluded.latency_sum_ms,
        latency_max_ms = greatest(stats.latency_max_ms, excluded.latency_max_ms),
        latency_counts = array(select a + b from unnest(stats.latency_counts, excluded.latency_counts) as counts (a, b))
  )
  select array(select id from locked) as locked, array(select id from owned) as owned,
         (select count(*) from ended where state = 'delivered') as delivered`;

/** A stop, an overflow or a removal made these dead letters while their requests were in flight. */
const DELIVER_LATE = `
  update finished_deliveries finished
  set state = 'delivered', attempts = verdict.attempts, last_status = verdict.last_status,
      history = coalesce(verdict.history, finished.history),
      sent_at = ${timestamp("verdict.sent_at")}, latency_ms = verdict.latency_ms,
      category = null, error_code = null, finished_at = now()
  from ${verdictsFrom(1)},
  lateral (
    select ctid as place, state from finished_deliveries
    where event_seq = verdict.event_seq and slot = verdict.slot offset 0) found
  where finished.ctid = found.place and found.state <> 'delivered' and verdict.state = 'delivered'`;

/** `busy`: someone else holds the lane's row, so write it later. `lost`: the lane has changed hands. */
export type Settlement = "settled" | "busy" | "lost";

/** Writes the reports of any number of lanes, at most one each, in one statement. */
export async function settle(sql: Sql, reports: LaneReport[]): Promise<Settlement[]> {
  const [result] = await sql<{ locked: number[]; owned: number[]; delivered: number }>(SETTLE, [
    reports.map(({ lane }) => lane.id),
    JSON.stringify(reports.map(({ lane, breaker, stats }) => ({ ...lane, ...breaker, ...stats }))),
    ...columnsOf(reports),
  ]);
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
