import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import type { Configuration } from "@/lib/config/configuration";
import { type DeliveryKey, deliveryId } from "@/lib/events/delivery";
import type { SubjectRow } from "@/lib/events/scope";
import { WHOLE_HISTORY } from "@/lib/queue/lone-attempt";
import { explainFailure } from "@/lib/transport/explain-failure";
import { subjectOf } from "../events/subject";
import type { Delivery } from "./schemas";

const SHARED_COLUMNS = `event_seq, slot, lane_id, state, priority, attempts, replays, schema_version,
                        last_status, category, error_code, created_at`;

/** A FROM item: the deliveries of the event `seq`, waiting or finished. `offset 0` keeps it on the primary keys. */
export function deliveriesOf(seq: string): string {
  return `lateral (
    select ${SHARED_COLUMNS}, history, due_at, null as finished_at from waiting_deliveries where event_seq = ${seq}
    union all
    select ${SHARED_COLUMNS}, ${WHOLE_HISTORY}, null, finished_at from finished_deliveries where event_seq = ${seq}
    offset 0)`;
}

/** The members of a `Delivery` that are not columns as they stand. */
type Derived = "id" | "event" | "target_id" | "target_name" | "pair" | "account" | "explanation";

export interface DeliveryRow extends DeliveryKey, SubjectRow, Omit<Delivery, Derived> {
  type: string;
  lane_id: number;
  name: string;
}

/** The deliveries of each event in the list; with a `slot`, only that one. In the list's order. */
export function readDeliveryRows(sql: Sql, keys: { event_seq: number; slot?: number }[]): Promise<DeliveryRow[]> {
  return withIsoTimes(sql)(
    `select d.event_seq, d.slot, d.lane_id, d.state, d.priority, d.attempts, d.replays, d.last_status, d.category,
            d.error_code, d.created_at, d.finished_at, lane.target_key, lane.name,
            e.event_id, e.type, e.pair_uid, e.account_provider, e.account_email,
            case when d.due_at is not null and lane.state = 'active'
                 then greatest(d.due_at, lane.hold_until, lane.next_probe_at) end as next_attempt_at
     from unnest($1::bigint[], $2::int[]) with ordinality as wanted (seq, slot, position),
          lateral (select * from events where seq = wanted.seq offset 0) e,
          ${deliveriesOf("wanted.seq")} d,
          lateral (select * from lanes where id = d.lane_id offset 0) lane
     where wanted.slot in (d.slot, -1)
     order by wanted.position, d.slot`,
    [keys.map(({ event_seq }) => event_seq), keys.map(({ slot }) => slot ?? -1)],
  );
}

export function toDelivery(row: DeliveryRow, configuration: Configuration): Delivery {
  const { event_seq, slot, lane_id, type, name, pair_uid, account_provider, account_email, ...columns } = row;
  const { category, error_code, last_status: status } = row;
  return {
    id: deliveryId(row),
    event: type,
    target_id: String(lane_id),
    target_name: name,
    ...columns,
    ...subjectOf(row, configuration),
    explanation: category && explainFailure({ category, error_code, status }),
  };
}
