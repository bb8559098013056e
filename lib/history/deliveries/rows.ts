import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { type DeliveryKey, deliveryId, type Explanation, UNNEEDED_WORDS, type Unneeded } from "@/lib/events/delivery";
import { accountOf, pairScope, type Scope, type SubjectRow } from "@/lib/events/scope";
import { WHOLE_HISTORY } from "@/lib/queue/report";
import { explainFailure } from "@/lib/transport/explain-failure";
import type { DeliveryRecord } from "./schemas";

const SHARED_COLUMNS = `event_seq, slot, lane_id, state, priority, attempts, replays, schema_version,
                        last_status, category, error_code, created_at`;

/** A FROM item: the deliveries of the event `seq`, waiting or finished. `offset 0` keeps it on the primary keys. */
export function deliveriesOf(seq: string): string {
  return `lateral (
    select ${SHARED_COLUMNS}, history, due_at, null as finished_at, reminder from waiting_deliveries where event_seq = ${seq}
    union all
    select ${SHARED_COLUMNS}, ${WHOLE_HISTORY}, null, finished_at, false from finished_deliveries where event_seq = ${seq}
    offset 0)`;
}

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
  return withIsoTimes(sql)(
    `select d.event_seq, d.slot, d.lane_id, d.state, d.priority, d.attempts, d.replays, d.last_status, d.category,
            d.error_code, d.created_at, d.finished_at, d.reminder, lane.target_key, lane.name, lane.scope as lane_scope,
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

export function toDelivery(row: DeliveryRow, configuration: Configuration): DeliveryRecord {
  const { event_seq, slot, lane_id, type, name, lane_scope, pair_uid, account_provider, account_email, ...columns } =
    row;
  return {
    id: deliveryId(row),
    event: type,
    target_id: String(lane_id),
    target_name: name,
    target_scope_label: scopeLabelOf(configuration, lane_scope),
    ...columns,
    ...subjectOf(row, configuration),
    explanation: explanationOf(row),
  };
}

function explanationOf({ state, category, error_code, last_status: status }: DeliveryRow): Explanation | null {
  if (category) return explainFailure({ category, error_code, status });
  const cause = state === "discarded" && UNNEEDED_WORDS[error_code as Unneeded];
  return cause ? { cause, next_step: "No message needed it. Replay it to send it all the same." } : null;
}

/** What tells a target from others of its name. A global one needs nothing. */
export function scopeLabelOf(configuration: Configuration, scope: Scope): string | null {
  return scope === "global" ? null : labelOf(configuration, scope);
}

export function subjectOf(row: SubjectRow, configuration: Configuration): Pick<DeliveryRecord, "pair" | "account"> {
  const uid = row.pair_uid;
  const label = uid !== null && configuration.pairs.has(uid) ? labelOf(configuration, pairScope(uid)) : null;
  return { pair: uid === null ? null : { uid, label }, account: accountOf(row) };
}
