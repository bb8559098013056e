import type { Sql } from "@/lib/base/db/sql";
import type { StoredEvent } from "@/lib/events/event";
import { START } from "@/lib/policy/lane/position";
import type { Reading } from "@/lib/policy/lane/reading";
import type { Delivery, Read, Review } from "@/lib/policy/lane/state";
import { CHOICES, PLAIN } from "./choices";
import { deliveriesOn, OCCURRED_AT, PAGE, PAGE_WITHOUT_EVENTS, unpackEvent } from "./page";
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

const WITH_EVENT = "chosen, lateral (select * from events where seq = chosen.event_seq offset 0) event";

/** The array only gives types to the values that a choice does not use. */
const statementFor = (choice: string, nextRetry: string): string => `
  select fence, breaker_epoch, (select config_version from installation), ${nextRetry} as next_retry_at,
         (select ${PAGE} from (${choice}) ${WITH_EVENT}) as page
  from lanes where id = $1 and worker_id = $2
    and array[$3::float8, $5::int, $6::int, $7::int, $8::bigint, $9::float8, $10::float8, $11::float8] is not null`;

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
  const { laneId, workerId, now, except, only, ordinary, priority, urgent, ordered, held } = wanted;
  const { event_seq, due_at } = wanted.from ?? START;
  const position = [event_seq, due_at.ordinary, due_at.priority, due_at.urgent];
  const choice = only ? "only" : ordered ? "ordered" : held ? "held" : "due";
  const read = async (statement: string, events: number[]): Promise<Row | undefined> =>
    (await sql<Row>(statement, [laneId, workerId, now, `{${events}}`, ordinary, priority, urgent, ...position]))[0];
  const inReach = except.filter((seq) => seq >= event_seq);
  const plain = choice === "due" && wanted.plain && (await read(PLAIN_STATEMENT, inReach));
  const row = plain || (await read(STATEMENTS[choice] as string, only ?? except));
  if (!row) return undefined;
  const { page, ...lane } = row;
  return { ...lane, deliveries: deliveriesOn(page) };
}

export async function eventOf(sql: Sql, delivery: Delivery): Promise<StoredEvent | undefined> {
  if (delivery.packed) return unpackEvent(delivery);
  const [event] = await sql<StoredEvent>(
    `select event_id, type, ${OCCURRED_AT} as occurred_at, correlation_id, source, scope, data,
            title, message, level, link
     from events where seq = $1`,
    [delivery.event_seq],
  );
  return event;
}

const AGED_AT_ONCE = 400;

/** One page of the deliveries that have waited since `agedBefore` or longer, without their events' text. */
export async function readAged(
  sql: Sql,
  laneId: number,
  { agedBefore, after }: Review,
): Promise<{ deliveries: Delivery[]; next: Review["after"] | null }> {
  // `aged_from` comes back as text, which keeps its microseconds.
  const [row] = await sql<{ page: string | null; next: Review["after"] | null }>(
    `select ${PAGE_WITHOUT_EVENTS} as page,
            json_agg(json_build_array(aged_from::text, event_seq)) -> ${AGED_AT_ONCE - 1} as next
     from (select * from waiting_deliveries
           where lane_id = $1 and aged_from <= ${timestamp("$2")} and (aged_from, event_seq) > ($3::timestamptz, $4::bigint)
             and not ${isRewritten("$1")}
           order by aged_from, event_seq limit ${AGED_AT_ONCE}) ${WITH_EVENT}`,
    [laneId, agedBefore, ...after],
  );
  return { deliveries: deliveriesOn(row?.page), next: row?.next ?? null };
}
