import { laneHint, notify } from "@/lib/base/db/notify";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { routeStored } from "@/lib/config/route-stored";
import type { Routing } from "@/lib/config/routing";
import { isOwn } from "@/lib/events/catalogue/catalogue";
import type { IncomingEvent, StoredEvent } from "@/lib/events/event";
import { accountOf, type SubjectRow } from "@/lib/events/scope";
import { IS_URGENT } from "./insert";
import { lockLanes } from "./lanes/leases";
import { planEvent } from "./plan";

/** Judging more at once would keep the process from its other requests. */
const BATCH_BYTES = 250_000;

const DIVIDE = `
  select json_agg(seq) as seqs from (
    select seq, sum(octet_length(data) + octet_length(scope) + octet_length(source)) over (order by seq) as bytes
    from events where seq = any(:seqs::bigint[])) sized
  group by bytes / ${BATCH_BYTES} order by min(seq)`;

const READ_EVENTS = `
  select seq, event_id, type, occurred_at, correlation_id, source, scope, data, title, message, level, link,
         pair_uid, account_provider, account_email
  from events where seq = any(:seqs::bigint[]) order by seq`;

/** Reads stored events in batches of a bounded size, however large they are. */
export async function* readPast(sql: Sql, seqs: number[]): AsyncGenerator<IncomingEvent & { seq: number }> {
  for (const batch of await sql<{ seqs: number[] }>(DIVIDE, { seqs })) {
    for (const row of await withIsoTimes(sql)<StoredEvent & SubjectRow & { seq: number }>(READ_EVENTS, batch)) {
      const about = isOwn(row.type) ? JSON.parse(row.data).target_key : undefined;
      yield { ...row, about, subject: { pair: row.pair_uid, account: accountOf(row) } };
    }
  }
}

/** A delivery that a stored event would get if it came in now. */
interface Wanted {
  seq: number;
  lane_id: number;
  schema_version: number;
  priority: boolean;
  stopped: boolean;
}

/** The deliveries that these events would get now, in one lane or in all. */
export async function wantedOf(sql: Sql, routing: Routing, seqs: number[], only?: number): Promise<Wanted[]> {
  const wanted: Wanted[] = [];
  for await (const event of readPast(sql, seqs)) {
    const { seq, type, subject } = event;
    const { deliveries, priority, stopped } = planEvent(routing, event);
    for (const { lane_id, schema_version } of deliveries) {
      const lane = routing.lanesById.get(lane_id);
      if (!lane || (only && only !== lane_id)) continue;
      // A deleted account or pair still keeps its events from whom it kept them.
      const { target } = routeStored(routing.configuration, { ...lane, event_seq: seq, type, subject, isNew: true });
      if (target?.target_key === lane.target_key) wanted.push({ seq, lane_id, schema_version, priority, stopped });
    }
  }
  return wanted;
}

/** SQL over `events e`: `:lane` has no delivery of it, in any state. */
export const LACKS_DELIVERY = `
  not exists (select from waiting_deliveries where event_seq = e.seq and lane_id + 0 = :lane::int offset 0)
  and not exists (select from finished_deliveries where event_seq = e.seq and lane_id + 0 = :lane::int offset 0)`;

const QUEUE_MISSED = `
  with locked as (select seq from events e where seq = any(:seqs::bigint[]) and ${LACKS_DELIVERY} order by seq for update),
  given as (
    update events set deliveries = deliveries + 1 where seq = any(array(select seq from locked))
    returning seq, deliveries, received_at, ${IS_URGENT} as urgent, :by_seq::jsonb -> seq::text as wanted)
  insert into waiting_deliveries (event_seq, slot, lane_id, created_at, replays, schema_version, priority, urgent,
                                  queued_under)
  select seq, deliveries, :lane::int, received_at, 1, (wanted ->> 'schema_version')::smallint,
         (wanted ->> 'priority')::boolean, urgent, (select config_version from installation)
  from given returning slot`;

/**
 * Queues those of the events that the lane wants and has no delivery for, and says how many. As replays do, they keep
 * the time they came in, age from now, and do not count toward `max_backlog`.
 */
export async function backfill(sql: Sql, routing: Routing, lane: number, seqs: number[]): Promise<number> {
  const wanted = (await wantedOf(sql, routing, seqs, lane)).filter(({ stopped }) => !stopped);
  const by_seq = JSON.stringify(Object.fromEntries(wanted.map((one) => [one.seq, one])));
  // A second job for this lane waits here, and so sees what the first has queued.
  await lockLanes(sql, [lane]);
  const queued = await sql(QUEUE_MISSED, { lane, seqs: wanted.map(({ seq }) => seq), by_seq });
  if (queued.length > 0) await notify(sql, laneHint("lanes", [lane]));
  return queued.length;
}
