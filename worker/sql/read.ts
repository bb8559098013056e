import type { Sql } from "@/lib/db/database";
import type { StoredEvent } from "@/lib/events/event";
import type { Routable } from "@/lib/sending/destination";
import { ms, timestamp } from "./time";

/** A waiting delivery as the worker holds it. */
export interface Delivery extends Routable {
  priority: boolean;
  retrying: boolean;
  schema_version: number;
  due_at: number;
  /** Of its event's text. */
  bytes: number;
  /** Null when the event is too large to read ahead. */
  event: StoredEvent | null;
}

/** What the lane's row said in the snapshot that the deliveries were read in. */
export interface Reading {
  fence: number;
  breaker_epoch: number;
  config_version: number;
  next_retry_at: number | null;
  deliveries: Delivery[];
}

export interface Wanted {
  laneId: number;
  workerId: string;
  now: number;
  /** The events of deliveries that the worker already holds. A lane has one delivery of an event. */
  except: number[];
  ordinary: number;
  priority: number;
}

const READ_AHEAD_BYTES = 16 * 1024;
const BYTES = "(octet_length(source) + octet_length(scope) + octet_length(data))";
const OCCURRED_AT = `to_char(occurred_at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

/** `between` keeps `state` in the sort order, which then only the index that is meant can give. */
const inState = (state: string): string => `state between '${state}' and '${state}'`;
const IN_ORDER = "state, event_seq, slot";
const IS_DUE = `due_at <= ${timestamp("$3")}`;

function pick(condition: string, order: string, limit: string): string {
  return `(select * from waiting_deliveries
           where lane_id = $1 and ${condition} and event_seq not in (select unnest($4::bigint[]))
           order by ${order} limit ${limit})`;
}

const FIRST_TRIES = pick(`not priority and ${inState("pending")}`, IN_ORDER, "$5");
const FIRST_PRIORITY_TRIES = pick(`priority and ${inState("pending")}`, "state, due_at, event_seq, slot", "$6");

/** The ways to choose what a lane sends next. `$5` limits ordinary deliveries, `$6` priority ones. */
const CHOICES = {
  due: `${pick(`priority and ${inState("retrying")} and ${IS_DUE}`, "state, due_at, event_seq, slot", "$6")}
    union all ${FIRST_PRIORITY_TRIES} union all
    (${pick(`not priority and state = 'retrying' and ${IS_DUE}`, "due_at, event_seq", "$5")}
     union all ${FIRST_TRIES} limit $5)`,
  /** Due or not: a retry that is not due holds back what is behind it. */
  ordered: `${pick(inState("pending"), IN_ORDER, "$5")} union all ${pick(inState("retrying"), IN_ORDER, "$5")}
    order by event_seq limit $5`,
  /** For a probe, what was tried longest ago; what never was comes first. */
  held: `${FIRST_PRIORITY_TRIES} union all
    (${FIRST_TRIES} union all ${pick("state = 'retrying'", "last_attempt_at, event_seq", "$5")} limit $5)`,
};
export type Choice = keyof typeof CHOICES;

/** Each delivery is one JSON array, which is far cheaper to take apart than as many columns. */
const FACTS = `json_build_array(
  event_seq, slot, attempts, attempts_at_replay, replays, history, priority, state = 'retrying', schema_version,
  ${ms("due_at")}, ${ms("aged_from")}, type, pair_uid, account_provider, account_email, ${BYTES},
  event_id, ${OCCURRED_AT}, correlation_id)`;

type Facts = [
  ...[event_seq: number, slot: number, attempts: number, attempts_at_replay: number, replays: number],
  ...[history: Delivery["history"], priority: boolean, retrying: boolean, schema_version: number],
  ...[due_at: number, aged_from: number, type: string],
  ...[pair: string | null, provider: string, email: string | null, bytes: number],
  ...[event_id: string, occurred_at: string, correlation_id: string | null],
];

const WITH_EVENT = "chosen, lateral (select * from events where seq = chosen.event_seq offset 0) event";

const statementFor = (choice: string): string => `
  select json_build_array(fence, breaker_epoch, (select config_version from installation),
           (select ${ms("due_at")} from waiting_deliveries
            where lane_id = $1 and state = 'retrying' and due_at > ${timestamp("$3")}
            order by due_at, event_seq limit 1)) as facts, null as text
  from lanes where id = $1 and worker_id = $2 and $6::int >= 0
  union all
  select ${FACTS}, case when ${BYTES} <= ${READ_AHEAD_BYTES} then source || chr(30) || scope || chr(30) || data end
  from (${choice}) ${WITH_EVENT}
  where exists (select from lanes where id = $1 and worker_id = $2)`;

const STATEMENTS = Object.fromEntries(Object.entries(CHOICES).map(([name, choice]) => [name, statementFor(choice)]));

/** Reads ahead without writing. Gives nothing when the lane is not this worker's. */
export async function readDeliveries(sql: Sql, choice: Choice, wanted: Wanted): Promise<Reading | undefined> {
  const { laneId, workerId, now, except, ordinary, priority } = wanted;
  const values = [laneId, workerId, now, `{${except}}`, ordinary, priority];
  const [lane, ...rows] = await sql<{ facts: unknown; text: string | null }>(STATEMENTS[choice] as string, values);
  if (!lane) return undefined;
  const [fence, breaker_epoch, config_version, next_retry_at] = lane.facts as [number, number, number, number | null];
  const deliveries = rows.map(({ facts, text }) => toDelivery(facts as Facts, text));
  return { fence, breaker_epoch, config_version, next_retry_at, deliveries };
}

function toDelivery(facts: Facts, text: string | null): Delivery {
  const [event_seq, slot, attempts, attempts_at_replay, replays, history, priority, retrying, schema_version] = facts;
  const [
    ,
    ,
    ,
    ,
    ,
    ,
    ,
    ,
    ,
    due_at,
    aged_from,
    type,
    pair,
    provider,
    email,
    bytes,
    event_id,
    occurred_at,
    correlation_id,
  ] = facts;
  const [source = "", scope = "", data = ""] = text?.split("\x1e") ?? [];
  return {
    event_seq,
    slot,
    attempts,
    attempts_at_replay,
    replays,
    history,
    priority,
    retrying,
    schema_version,
    due_at,
    aged_from,
    type,
    subject: { pair, account: email === null ? null : { provider, email } },
    bytes,
    event: text === null ? null : { event_id, type, occurred_at, correlation_id, source, scope, data },
  };
}

export async function readEvent(sql: Sql, seq: number): Promise<StoredEvent | undefined> {
  const [event] = await sql<StoredEvent>(
    `select event_id, type, ${OCCURRED_AT} as occurred_at, correlation_id, source, scope, data from events where seq = $1`,
    [seq],
  );
  return event;
}

/** A place in a lane's deliveries by age. The time is Postgres's own text, which keeps its microseconds. */
export type AgeCursor = [agedFrom: string, eventSeq: number];

export const OLDEST: AgeCursor = ["-infinity", 0];

/** One page of the deliveries that have waited since `agedBefore` or longer, without their events' text. */
export async function readAged(
  sql: Sql,
  { laneId, agedBefore, after, limit }: { laneId: number; agedBefore: number; after: AgeCursor; limit: number },
): Promise<{ deliveries: Delivery[]; next: AgeCursor | null }> {
  const rows = await sql<{ facts: Facts; aged_from: string }>(
    `select ${FACTS} as facts, aged_from::text
     from (select * from waiting_deliveries
           where lane_id = $1 and aged_from <= ${timestamp("$2")} and (aged_from, event_seq) > ($3::timestamptz, $4::bigint)
           order by aged_from, event_seq limit $5) ${WITH_EVENT}`,
    [laneId, agedBefore, ...after, limit],
  );
  const last = rows[limit - 1];
  return {
    deliveries: rows.map(({ facts }) => toDelivery(facts, null)),
    next: last ? [last.aged_from, last.facts[0]] : null,
  };
}
