import { SEPARATOR } from "@/lib/base/db/columns";
import type { Sql } from "@/lib/base/db/sql";
import type { StoredEvent } from "@/lib/events/event";
import type { Read, Reading } from "@/lib/policy/lane/reading";
import type { Delivery, Review } from "@/lib/policy/lane/state";
import { CHOICES, PLAIN } from "./choices";
import { isRewritten, WITH_GATE } from "./rewrites/gate";
import { ms, timestamp } from "./time";

interface Wanted extends Read {
  laneId: number;
  workerId: string;
  /** The events of deliveries that the worker has already taken. A lane has one delivery of an event. */
  except: number[];
  /** The deliveries of just these events, in place of what is next in line. */
  only?: number[];
}

const READ_AHEAD_BYTES = 16 * 1024;
const BYTES = "(octet_length(source) + octet_length(scope) + octet_length(data) + coalesce(octet_length(message), 0))";
const OCCURRED_AT = `to_char(occurred_at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

/** As JSON, or null for an event that has none. */
const WORDING = `case when coalesce(title, message, level, link) is not null then
  json_strip_nulls(json_build_object('title', title, 'message', message, 'level', level, 'link', link)) end`;

/** With the pauses that it sat through. Most deliveries are newer than the last, and skip the call. */
const AGED_FROM = `case when aged_from < (select ${timestamp("(pauses -> -1 ->> 1)::float8")} from lanes where id = $1)
  then with_pauses(aged_from, lane_id) else aged_from end`;

/** Values that cannot contain chr(30) are joined by it into one column, which is far cheaper to send and parse. */
const FACTS = `event_seq, slot, attempts, attempts_at_replay, replays,
  case when urgent then 'u' when priority then 't' else 'f' end, state, coalesce(held, ''), schema_version,
  (${ms("due_at")})::bigint, (${ms(AGED_FROM)})::bigint, ${BYTES}, history, type, event_id, ${OCCURRED_AT}`;
const FREE_TEXT = "pair_uid, account_provider, account_email, correlation_id";

interface Row {
  facts: string;
  pair_uid: string | null;
  account_provider: string;
  account_email: string | null;
  correlation_id: string | null;
}

const WITH_EVENT = "chosen, lateral (select * from events where seq = chosen.event_seq offset 0) event";

/** The first row is the lane's own. The sum only gives types to the values that a choice does not use. */
const statementFor = (choice: string, nextRetry: string): string => `
  select json_build_array(fence, breaker_epoch, (select config_version from installation), ${nextRetry})::text as facts,
         null as pair_uid, null as account_provider, null as account_email, null as correlation_id
  from lanes where id = $1 and worker_id = $2 and $3::float8 + $5::int + $6::int + $7::int + $8::bigint >= 0
  union all
  select concat_ws(chr(30), ${FACTS},
                   case when ${BYTES} <= ${READ_AHEAD_BYTES} then concat_ws(chr(30), source, scope, data, ${WORDING}) end),
         ${FREE_TEXT}
  from (${choice}) ${WITH_EVENT}
  where exists (select from lanes where id = $1 and worker_id = $2)`;

const NEXT_RETRY = `(select ${ms("due_at")} from waiting_deliveries
  where lane_id = $1 and state = 'retrying' and due_at > ${timestamp("$3")} order by due_at, event_seq limit 1)`;

const STATEMENTS = Object.fromEntries(
  Object.entries(CHOICES).map(([name, choice]) => [name, WITH_GATE + statementFor(choice, NEXT_RETRY)]),
);

/** Starting a statement takes PostgreSQL longer than reading a delivery, and this has few parts. It gives no rows if it does not apply. */
const PLAIN_STATEMENT = `select * from (${statementFor(PLAIN.choice, "null")}) plain where ${PLAIN.applies}`;

/** Reads ahead without writing. Gives nothing when the lane is not this worker's. */
export async function readDeliveries(sql: Sql, wanted: Wanted): Promise<Reading | undefined> {
  const { laneId, workerId, now, except, only, ordinary, priority, urgent, ordered, held } = wanted;
  const choice = only ? "only" : ordered ? "ordered" : held ? "held" : "due";
  const values = [laneId, workerId, now, `{${only ?? except}}`, ordinary, priority, urgent, wanted.from ?? 0];
  const plain = choice === "due" && wanted.plain ? await sql<Row>(PLAIN_STATEMENT, values) : [];
  const [lane, ...rows] = plain.length > 0 ? plain : await sql<Row>(STATEMENTS[choice] as string, values);
  if (!lane) return undefined;
  const [fence, breaker_epoch, config_version, next_retry_at] = JSON.parse(lane.facts);
  return { fence, breaker_epoch, config_version, next_retry_at, deliveries: rows.map(toDelivery) };
}

function toDelivery({ facts, pair_uid, account_provider, account_email, correlation_id }: Row): Delivery {
  const parts = facts.split(SEPARATOR);
  const [history = "", type = "", event_id = "", occurred_at = "", source, scope = "", data = "", wording] =
    parts.slice(12);
  const event = source ? { event_id, type, occurred_at, correlation_id, source, scope, data } : null;
  return {
    event_seq: Number(parts[0]),
    slot: Number(parts[1]),
    attempts: Number(parts[2]),
    attempts_at_replay: Number(parts[3]),
    replays: Number(parts[4]),
    priority: parts[5] !== "f",
    urgent: parts[5] === "u",
    retrying: parts[6] === "retrying",
    held: (parts[7] || undefined) as Delivery["held"],
    schema_version: Number(parts[8]),
    due_at: Number(parts[9]),
    aged_from: Number(parts[10]),
    bytes: Number(parts[11]),
    history: history === "[]" ? [] : JSON.parse(history),
    type,
    subject: { pair: pair_uid, account: account_email ? { provider: account_provider, email: account_email } : null },
    event: wording ? { ...event, ...JSON.parse(wording) } : event,
  };
}

export async function readEvent(sql: Sql, seq: number): Promise<StoredEvent | undefined> {
  const [event] = await sql<StoredEvent>(
    `select event_id, type, ${OCCURRED_AT} as occurred_at, correlation_id, source, scope, data,
            title, message, level, link
     from events where seq = $1`,
    [seq],
  );
  return event;
}

const PAGE = 400;

/** One page of the deliveries that have waited since `agedBefore` or longer, without their events' text. */
export async function readAged(
  sql: Sql,
  laneId: number,
  { agedBefore, after }: Review,
): Promise<{ deliveries: Delivery[]; next: Review["after"] | null }> {
  // `aged_from` comes back as text, which keeps its microseconds.
  const rows = await sql<Row & { aged_from: string; event_seq: number }>(
    `select concat_ws(chr(30), ${FACTS}) as facts, ${FREE_TEXT}, aged_from::text, event_seq
     from (select * from waiting_deliveries
           where lane_id = $1 and aged_from <= ${timestamp("$2")} and (aged_from, event_seq) > ($3::timestamptz, $4::bigint)
             and not ${isRewritten("$1")}
           order by aged_from, event_seq limit $5) ${WITH_EVENT}`,
    [laneId, agedBefore, ...after, PAGE],
  );
  const last = rows[PAGE - 1];
  return { deliveries: rows.map(toDelivery), next: last ? [last.aged_from, last.event_seq] : null };
}
