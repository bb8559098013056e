import type { Db } from "@/lib/base/db/database";
import { laneHint, notify } from "@/lib/base/db/notify";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { routeStored } from "@/lib/config/route-stored";
import type { LaneEntry, Routing } from "@/lib/config/routing";
import { isOwn } from "@/lib/events/catalogue/catalogue";
import type { IncomingEvent, StoredEvent } from "@/lib/events/event";
import { accountOf, type SubjectRow } from "@/lib/events/scope";
import { IS_URGENT } from "./insert";
import { lockLanes } from "./lanes/lock";
import { planEvent } from "./plan";

/** Judging more at once would keep the process from its other requests. */
const BATCH_BYTES = 250_000;

type PastEvent = IncomingEvent & { seq: number };

/** The delivery that a stored event would get if it came in now. */
interface Wanted {
  seq: number;
  schema_version: number;
  priority: boolean;
  stopped: boolean;
}

/** SQL over `events e`: the lane has no delivery of it, in any state. */
export function lacksDelivery(laneId: string): string {
  return ["waiting_deliveries", "finished_deliveries"]
    .map((table) => `not exists (select from ${table} where event_seq = e.seq and lane_id + 0 = ${laneId} offset 0)`)
    .join(" and ");
}

/** Those of the events that the lane's target wants now. */
export async function wantedAmong(sql: Sql, routing: Routing, lane: LaneEntry, seqs: number[]): Promise<Wanted[]> {
  const wanted: Wanted[] = [];
  for await (const event of readPast(sql, seqs)) wanted.push(...(wantedBy(routing, lane, event) ?? []));
  return wanted;
}

/** The lanes whose targets want this event now. */
export async function lanesWanting(sql: Sql, routing: Routing, seq: number): Promise<LaneEntry[]> {
  for await (const event of readPast(sql, [seq])) {
    const lanes = planEvent(routing, event).deliveries.flatMap(({ lane_id }) => routing.lanesById.get(lane_id) ?? []);
    return lanes.filter((lane) => wantedBy(routing, lane, event));
  }
  return [];
}

function wantedBy(routing: Routing, { id, name, target_key }: LaneEntry, event: PastEvent): [Wanted] | undefined {
  const { seq, type, subject } = event;
  // A deleted account or pair still keeps its events from whom it kept them.
  const { target } = routeStored(routing.configuration, {
    event_seq: seq,
    type,
    subject,
    name,
    target_key,
    isNew: true,
  });
  if (target?.target_key !== target_key) return undefined;
  const { deliveries, priority, stopped } = planEvent(routing, event);
  const delivery = deliveries.find(({ lane_id }) => lane_id === id);
  return delivery && [{ seq, schema_version: delivery.schema_version, priority, stopped }];
}

/** Reads stored events in batches of a bounded size, however large they are. */
export async function* readPast(sql: Sql, seqs: number[]): AsyncGenerator<PastEvent> {
  const batches = await sql<{ seqs: string }>(
    `select string_agg(seq::text, ',') as seqs from (
       select seq, sum(octet_length(data) + octet_length(scope) + octet_length(source)) over (order by seq) as bytes
       from events where seq = any($1::bigint[])) sized
     group by bytes / ${BATCH_BYTES} order by min(seq)`,
    [seqs],
  );
  for (const batch of batches) {
    const rows = await withIsoTimes(sql)<StoredEvent & SubjectRow & { seq: number }>(
      `select seq, event_id, type, occurred_at, correlation_id, source, scope, data, title, message, level, link,
              pair_uid, account_provider, account_email
       from events where seq = any(string_to_array($1, ',')::bigint[]) order by seq`,
      [batch.seqs],
    );
    for (const row of rows) {
      const about = isOwn(row.type) ? JSON.parse(row.data).target_key : undefined;
      yield { ...row, about, subject: { pair: row.pair_uid, account: accountOf(row) } };
    }
  }
}

/**
 * Queues those of the events that the lane wants and has no delivery for, and says how many. As replays do, they keep
 * the time they came in, age from now, and do not count toward `max_backlog`.
 */
export async function backfill(tx: Db, routing: Routing, laneId: number, seqs: number[]): Promise<number> {
  const lane = routing.lanesById.get(laneId);
  const wanted = lane ? (await wantedAmong(tx.sql, routing, lane, seqs)).filter(({ stopped }) => !stopped) : [];
  // A second job for this lane waits here, and so sees what the first has queued.
  await lockLanes(tx, [laneId]);
  const queued = await tx.sql(
    `with locked as (
       select seq from events e where seq = any($3::bigint[]) and ${lacksDelivery("$1::int")} order by seq for update),
     given as (
       update events set deliveries = deliveries + 1 where seq = any(array(select seq from locked))
       returning seq, deliveries, received_at)
     insert into waiting_deliveries (event_seq, slot, lane_id, created_at, replays, schema_version, priority, urgent,
                                     queued_under)
     select seq, deliveries, $1::int, received_at, 1, ($2::jsonb -> seq::text ->> 'schema_version')::smallint,
            ($2::jsonb -> seq::text ->> 'priority')::boolean, (select ${IS_URGENT} from events where events.seq = given.seq),
            (select config_version from installation)
     from given returning slot`,
    [laneId, JSON.stringify(Object.fromEntries(wanted.map((one) => [one.seq, one]))), wanted.map(({ seq }) => seq)],
  );
  if (queued.length > 0) await notify(tx.sql, laneHint("lanes", [laneId]));
  return queued.length;
}
