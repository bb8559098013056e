import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import type { Configuration } from "@/lib/config/configuration";
import { type DeliveryKey, deliveryId, UNNEEDED_WORDS, type Unneeded } from "@/lib/events/delivery";
import type { Explanation } from "@/lib/events/schemas";
import type { Scope, SubjectRow } from "@/lib/events/scope";
import { WHOLE_HISTORY } from "@/lib/queue/report";
import { explainFailure } from "@/lib/transport/explain-failure";
import { scopeLabelOf, subjectOf, viewBy } from "../view";
import { type DeliveryRecord, deliverySchema } from "./schemas";

const SHARED_COLUMNS = `event_seq, slot, lane_id, state, priority, attempts, replays, schema_version,
                        last_status, category, error_code, created_at`;

/** Every delivery, waiting or finished, as one table. */
export const DELIVERIES = `(
  select ${SHARED_COLUMNS}, history, due_at, null::timestamptz as finished_at, reminder, held from waiting_deliveries
  union all
  select ${SHARED_COLUMNS}, ${WHOLE_HISTORY}, null, finished_at, false, null from finished_deliveries)`;

/** Those of the event `e`. `offset 0` keeps the look-up on the primary keys. */
export const ITS_DELIVERIES = `lateral (select * from ${DELIVERIES} every where event_seq = e.seq offset 0)`;

const READ_ROWS = `
  select d.event_seq, d.slot, d.lane_id, d.state, d.priority, d.attempts, d.replays, d.last_status, d.category,
         d.error_code, d.created_at, d.finished_at, d.reminder, lane.target_key, lane.name, lane.scope as lane_scope,
         e.event_id, e.type, e.pair_uid, e.account_provider, e.account_email,
         case when d.due_at is not null and lane.state = 'active'
              then greatest(d.due_at, lane.hold_until, lane.next_probe_at) end as next_attempt_at
  from unnest(:seqs::bigint[], :slots::int[]) with ordinality as wanted (seq, slot, position),
       lateral (select * from events where seq = wanted.seq offset 0) e,
       ${ITS_DELIVERIES} d,
       lateral (select * from lanes where id = d.lane_id offset 0) lane
  where wanted.slot in (d.slot, -1)
  order by wanted.position, d.slot`;

/** The members of a `DeliveryRecord` that are not columns as they stand. */
type Derived = "id" | "event" | "target_id" | "target_name" | "target_scope_label" | "pair" | "account" | "explanation";

export interface DeliveryRow extends DeliveryKey, SubjectRow, Omit<DeliveryRecord, Derived> {
  type: string;
  lane_id: number;
  name: string;
  lane_scope: Scope;
}

/** The deliveries of each event in the list; with a `slot`, only that one. In the list's order. */
export function readDeliveryRows(sql: Sql, keys: { event_seq: number; slot?: number }[]): Promise<DeliveryRow[]> {
  const [seqs, slots] = [keys.map(({ event_seq }) => event_seq), keys.map(({ slot }) => slot ?? -1)];
  return withIsoTimes(sql)(READ_ROWS, { seqs, slots });
}

export function toDelivery(row: DeliveryRow, configuration: Configuration): DeliveryRecord {
  return viewBy(deliverySchema, {
    ...row,
    ...subjectOf(row, configuration),
    id: deliveryId(row),
    event: row.type,
    target_id: String(row.lane_id),
    target_name: row.name,
    target_scope_label: scopeLabelOf(configuration, row.lane_scope),
    explanation: explanationOf(row),
  });
}

function explanationOf({ state, category, error_code, last_status: status }: DeliveryRow): Explanation | null {
  if (category) return explainFailure({ category, error_code, status });
  const cause = state === "discarded" && UNNEEDED_WORDS[error_code as Unneeded];
  return cause ? { cause, next_step: "No message needed it. Replay it to send it all the same." } : null;
}
