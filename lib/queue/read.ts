import { SEPARATOR } from "@/lib/base/db/columns";
import type { Sql } from "@/lib/base/db/sql";
import { rememberLast } from "@/lib/base/memoize";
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
const FREE_TEXT = `case when coalesce(correlation_id, title, message, level, link) is not null then json_strip_nulls(
  json_build_object('correlation_id', correlation_id, 'title', title, 'message', message, 'level', level, 'link', link)) end`;

/** With the pauses that it sat through. Most deliveries are newer than the last, and skip the call. */
const AGED_FROM = `case when aged_from < (select ${timestamp("(pauses -> -1 ->> 1)::float8")} from lanes where id = $1)
  then with_pauses(aged_from, lane_id) else aged_from end`;

const FACTS = `concat_ws(chr(30), event_seq, slot, attempts, attempts_at_replay, replays,
  case when urgent then 'u' when priority then 't' else 'f' end, state, coalesce(held, ''), schema_version,
  (${ms("due_at")})::bigint, (${ms(AGED_FROM)})::bigint, ${BYTES}, history,
  json_build_array(type, pair_uid, account_provider, account_email))`;

const EVENT = `case when ${BYTES} > ${READ_AHEAD_BYTES} then ''
  else concat_ws(chr(30), event_id, ${OCCURRED_AT}, source, scope, data, ${FREE_TEXT}) end`;

/**
 * Deliveries come as one text, in which chr(29) parts each one's facts from its event and from the next. Numbers, ids
 * and JSON hold no such character. Rows and columns would cost far more to send, to parse and to keep in the heap.
 */
const pageOf = (event: string): string => `string_agg(${FACTS} || chr(29) || ${event}, chr(29))`;

const WITH_EVENT = "chosen, lateral (select * from events where seq = chosen.event_seq offset 0) event";

/** The sum only gives types to the values that a choice does not use. */
const statementFor = (choice: string, nextRetry: string): string => `
  select fence, breaker_epoch, (select config_version from installation), ${nextRetry} as next_retry_at,
         (select ${pageOf(EVENT)} from (${choice}) ${WITH_EVENT}) as page
  from lanes where id = $1 and worker_id = $2 and $3::float8 + $5::int + $6::int + $7::int + $8::bigint >= 0`;

type Row = Omit<Reading, "deliveries"> & { page: string | null };

const NEXT_RETRY = `(select ${ms("due_at")} from waiting_deliveries
  where lane_id = $1 and state = 'retrying' and due_at > ${timestamp("$3")} order by due_at, event_seq limit 1)`;

const STATEMENTS = Object.fromEntries(
  Object.entries(CHOICES).map(([name, choice]) => [name, WITH_GATE + statementFor(choice, NEXT_RETRY)]),
);

/** Starting a statement takes PostgreSQL longer than reading a delivery, and this has few parts. It gives no row if it does not apply. */
const PLAIN_STATEMENT = `${statementFor(PLAIN.choice, "null")} and ${PLAIN.applies}`;

/** Reads ahead without writing. Gives nothing when the lane is not this worker's. */
export async function readDeliveries(sql: Sql, wanted: Wanted): Promise<Reading | undefined> {
  const { laneId, workerId, now, except, only, ordinary, priority, urgent, ordered, held, from = 0 } = wanted;
  const choice = only ? "only" : ordered ? "ordered" : held ? "held" : "due";
  const read = async (statement: string, events: number[]): Promise<Row | undefined> =>
    (await sql<Row>(statement, [laneId, workerId, now, `{${events}}`, ordinary, priority, urgent, from]))[0];
  const inReach = except.filter((seq) => seq >= from);
  const plain = choice === "due" && wanted.plain && (await read(PLAIN_STATEMENT, inReach));
  const row = plain || (await read(STATEMENTS[choice] as string, only ?? except));
  if (!row) return undefined;
  const { page, ...lane } = row;
  return { ...lane, deliveries: deliveriesOn(page) };
}

const NO_HISTORY: Delivery["history"] = [];

function deliveriesOn(page: string | null): Delivery[] {
  const texts = page?.split("\x1d") ?? [];
  const aboutOf = rememberLast((text: string): Pick<Delivery, "type" | "subject"> => {
    const [type, pair, provider, email] = JSON.parse(text);
    return { type, subject: { pair, account: email ? { provider, email } : null } };
  });
  const deliveries: Delivery[] = [];
  for (let at = 0; at < texts.length; at += 2) {
    const facts = (texts[at] as string).split(SEPARATOR);
    const { type, subject } = aboutOf(facts[13] as string);
    deliveries.push({
      event_seq: Number(facts[0]),
      slot: Number(facts[1]),
      attempts: Number(facts[2]),
      attempts_at_replay: Number(facts[3]),
      replays: Number(facts[4]),
      priority: facts[5] !== "f",
      urgent: facts[5] === "u",
      retrying: facts[6] === "retrying",
      held: (facts[7] || undefined) as Delivery["held"],
      schema_version: Number(facts[8]),
      due_at: Number(facts[9]),
      aged_from: Number(facts[10]),
      bytes: Number(facts[11]),
      history: facts[12] === "[]" ? NO_HISTORY : JSON.parse(facts[12] as string),
      type,
      subject,
      packed: texts[at + 1] as string,
    });
  }
  return deliveries;
}

/** The event that was read ahead with a delivery, unless it was too large. */
export function unpackEvent({ packed, type }: Delivery): StoredEvent | undefined {
  if (!packed) return undefined;
  const [event_id = "", occurred_at = "", source = "", scope = "", data = "", freeText] = packed.split(SEPARATOR);
  const event = { event_id, type, occurred_at, correlation_id: null, source, scope, data };
  return freeText ? { ...event, ...JSON.parse(freeText) } : event;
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
  const [row] = await sql<{ page: string | null; next: Review["after"] | null }>(
    `select ${pageOf("''")} as page, json_agg(json_build_array(aged_from::text, event_seq)) -> ${PAGE - 1} as next
     from (select * from waiting_deliveries
           where lane_id = $1 and aged_from <= ${timestamp("$2")} and (aged_from, event_seq) > ($3::timestamptz, $4::bigint)
             and not ${isRewritten("$1")}
           order by aged_from, event_seq limit ${PAGE}) ${WITH_EVENT}`,
    [laneId, agedBefore, ...after],
  );
  return { deliveries: deliveriesOn(row?.page ?? null), next: row?.next ?? null };
}
