import { randomInt } from "node:crypto";
import type pg from "pg";
import type { DeliveryKey, StoredAttempt } from "@/lib/events/delivery";
import { LATENCY_BOUNDS_MS, latencyBucket } from "@/lib/queue/report";
import type { Api } from "../api";
import { postEvents } from "../event-file";
import { blockedDeletion, type DemoEvent, syncRun } from "./events";
import { RECEIVER_OF, type TargetName } from "./household";
import { BEHAVIOURS, type Behaviour } from "./receivers";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const WEEK = 7 * 24 * HOUR;
const EVENTS_PER_REQUEST = 1000;
/** The receiver that is down has been so for this long. */
const OUTAGE = 3 * HOUR;
/** The flaky receiver failed every request for a while, this many hours ago. */
const BAD_SPELL = { from: 52, to: 47 };
const MOST_ATTEMPTS = 12;

interface Queued extends DeliveryKey {
  lane_id: number;
  name: TargetName;
  created_at: Date;
  data: string;
}

interface Played extends Queued {
  history: StoredAttempt[];
}

/**
 * Gives the installation a week's past. The events go through ingest, so that they are routed like any other.
 * Their deliveries are then played out here, at their own times, before a worker could send them all at once.
 */
export async function backfill(api: Api, client: pg.Client): Promise<void> {
  const now = Date.now();
  const events = pastEvents(now);
  for (let start = 0; start < events.length; start += EVENTS_PER_REQUEST) {
    await postEvents(api, JSON.stringify(events.slice(start, start + EVENTS_PER_REQUEST)));
  }
  await client.query(`
    update events set received_at = occurred_at;
    update lanes set created_at = now() - interval '7 days';
    update waiting_deliveries set created_at = occurred_at, due_at = occurred_at, aged_from = occurred_at
    from events where seq = event_seq`);
  const { rows } = await client.query<Queued>(`
    select event_seq, slot, lane_id, name, occurred_at as created_at, data
    from waiting_deliveries join events on seq = event_seq join lanes on lanes.id = lane_id`);
  const stillWaits = ({ name, created_at }: Queued): boolean =>
    RECEIVER_OF[name] === "down" && created_at.getTime() > now - OUTAGE;
  const played = rows.filter((row) => !stillWaits(row)).map((row) => ({ ...row, history: play(row, now) }));
  await finish(client, played);
  await client.query(DATE_PROBLEMS);
  const down = rows.find(stillWaits) as Queued;
  await storeStatistics(client, [...played, { ...down, history: probes(now) }]);
  await client.query(OPEN_BREAKER, [down.lane_id, new Date(now - OUTAGE)]);
  await client.query("analyze");
}

/** Busier by day than by night, and busiest in the last hour, so that the live stream does not stand out. */
function pastEvents(now: number): DemoEvent[] {
  const events = [...blockedDeletion(now - 5 * HOUR), ...blockedDeletion(now - 98 * HOUR)];
  for (let at = now - WEEK; at < now - MINUTE / 2; ) {
    events.push(...syncRun(at));
    const daylight = 1.15 - Math.cos(((new Date(at).getHours() - 3) * Math.PI) / 12);
    const pace = now - at < HOUR ? 40_000 : (now - at < 24 * HOUR ? 1.5 : 5) * (MINUTE / daylight);
    at += (pace * randomInt(40, 160)) / 100;
  }
  return events.sort((a, b) => a.occurred_at.localeCompare(b.occurred_at));
}

function play({ name, created_at, data }: Queued, now: number): StoredAttempt[] {
  const kind = RECEIVER_OF[name];
  const hoursAgo = (now - created_at.getTime()) / HOUR;
  const inBadSpell = kind === "flaky" && hoursAgo < BAD_SPELL.from && hoursAgo > BAD_SPELL.to;
  let at = created_at.getTime() + randomInt(3, 12);
  if (kind === "smtp" || kind === "mqtt") return [{ attempt: 1, at, latency_ms: BEHAVIOURS.healthy().latency_ms }];
  const behaviour: Behaviour = BEHAVIOURS[kind === "down" ? "healthy" : kind];
  const history: StoredAttempt[] = [];
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    const { status = 200, latency_ms } = inBadSpell ? { status: 502, latency_ms: randomInt(20, 60) } : behaviour(data);
    const category = status >= 500 ? "http_500" : status >= 400 ? "http_400" : undefined;
    history.push({ attempt, at, latency_ms, status, category });
    if (status < 500) break;
    at = Math.min(at + 5000 * 2 ** (attempt - 1), now);
  }
  return history;
}

function probes(now: number): StoredAttempt[] {
  const every = 5 * MINUTE;
  return Array.from({ length: OUTAGE / every }, (_, index) => ({
    attempt: 1,
    at: now - OUTAGE + index * every,
    latency_ms: BEHAVIOURS.down().latency_ms,
    category: "network_error",
  }));
}

async function finish(client: pg.Client, played: Played[]): Promise<void> {
  const outcomes = played.map(({ event_seq, slot, history }) => {
    const { at, latency_ms, status, category } = history.at(-1) as StoredAttempt;
    return { event_seq, slot, history, status, category, finished_at: new Date(at + latency_ms) };
  });
  await client.query(
    `with moved as (
       delete from waiting_deliveries as waiting
       using jsonb_to_recordset($1) as outcome
         (event_seq bigint, slot int, history jsonb, status int, category text, finished_at timestamptz)
       where (waiting.event_seq, waiting.slot) = (outcome.event_seq, outcome.slot)
       returning outcome.*, created_at, lane_id, schema_version, priority)
     insert into finished_deliveries (event_seq, slot, lane_id, created_at, finished_at, schema_version, priority,
                                      attempts, last_status, category, history, state)
     select event_seq, slot, lane_id, created_at, finished_at, schema_version, priority, jsonb_array_length(history),
            status, category, history, case when category is null then 'delivered' else 'dead_letter' end
     from moved`,
    [JSON.stringify(outcomes)],
  );
  await client.query(`
    update lanes set last_delivered_at = latest.at, last_attempt_at = latest.at
    from (select lane_id, max(finished_at) as at from finished_deliveries where state = 'delivered' group by 1) latest
    where id = lane_id;
    update lanes set last_failure_at = finished_at, last_failure_category = category, last_failure_status = last_status
    from (select distinct on (lane_id) * from finished_deliveries where state = 'dead_letter'
          order by lane_id, finished_at desc) latest
    where id = lane_id`);
}

/** The week arrived within a moment, so each problem that came back is one row. It keeps its last time alone. */
const DATE_PROBLEMS = `
  delete from problem_events earlier where event_seq < (
    select max(event_seq) from problem_events where problem_id = earlier.problem_id and role = 'report');
  update problems set opened_at = occurred_at, last_at = occurred_at, count = 1, reopened = false,
                      closed_at = case when closed_at is not null then news_at end
  from problem_events join events on seq = event_seq where problem_id = id and role = 'report';
  insert into problem_hearers
  select problem_id, lane_id, finished_at
  from problem_events join finished_deliveries delivery using (event_seq) join lanes on lanes.id = lane_id
  where role = 'report' and delivery.state = 'delivered' and name in ('phone', 'mail', 'team-chat')`;

async function storeStatistics(client: pg.Client, played: Played[]): Promise<void> {
  const attempts = played.flatMap(({ lane_id, history }) =>
    history.map(({ at, latency_ms, category }) => [lane_id, at, latency_ms, latencyBucket(latency_ms), +!category]),
  );
  const counts = [...LATENCY_BOUNDS_MS, null].map((_, index) => `count(*) filter (where (attempt->3)::int = ${index})`);
  await client.query(
    `insert into lane_stats (lane_id, span_seconds, bucket, delivered, failed, latency_sum_ms, latency_counts,
                             latency_max_ms)
     select (attempt->0)::int, span, to_timestamp(coalesce((attempt->1)::bigint / 1000 / nullif(span, 0) * span, 0)),
            sum((attempt->4)::int), sum(1 - (attempt->4)::int), sum((attempt->2)::int), array[${counts.join()}],
            max((attempt->2)::int)
     from jsonb_array_elements($1) as attempt, unnest(array[0, 60, 3600]) as span
     group by 1, 2, 3`,
    [JSON.stringify(attempts)],
  );
}

const OPEN_BREAKER = `
  update lanes set breaker_failures = 10, breaker_opened_at = $2, failed_probes = 5, next_probe_at = now(),
    failed_tries = 40, failing_since = $2, failed_producer_event = true, last_attempt_at = now(),
    last_failure_at = now(), last_failure_category = 'network_error', last_failure_code = 'connection_reset'
  where id = $1`;
