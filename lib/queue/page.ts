// Deliveries reach the worker as one text, of six parts each with chr(29) between them. Numbers, ids and JSON hold no
// such character. Rows and columns would cost far more to send, to parse and to keep in the heap.
import { SEPARATOR } from "@/lib/base/db/columns";
import { rememberLast } from "@/lib/base/memoize";
import type { StoredEvent } from "@/lib/events/event";
import type { Delivery } from "@/lib/policy/lane/state";
import { ms, timestamp } from "./time";

const READ_AHEAD_BYTES = 16 * 1024;
const BYTES = "(octet_length(source) + octet_length(scope) + octet_length(data) + coalesce(octet_length(message), 0))";
export const OCCURRED_AT = `to_char(occurred_at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

/** As JSON, or null for an event that has none. */
const FREE_TEXT = `case when coalesce(correlation_id, title, message, level, link) is not null then json_strip_nulls(
  json_build_object('correlation_id', correlation_id, 'title', title, 'message', message, 'level', level, 'link', link)) end`;

/** With the pauses that it sat through. Most deliveries are newer than the last, and skip the call. */
const AGED_FROM = `case when aged_from < (select ${timestamp("(pauses -> -1 ->> 1)::float8")} from lanes where id = $1)
  then with_pauses(aged_from, lane_id) else aged_from end`;

/** Deliveries that follow each other seldom differ in these, which are then parsed once. */
const COMMON = `concat_ws(chr(30), slot, attempts, attempts_at_replay, replays,
  case when urgent then 'u' when priority then 't' else 'f' end, state, coalesce(held, ''), schema_version, history,
  json_build_array(type, pair_uid, account_provider, account_email))`;

const EVENT = `case when ${BYTES} > ${READ_AHEAD_BYTES} then ''
  else concat_ws(chr(30), event_id, ${OCCURRED_AT}, source, scope, data, ${FREE_TEXT}) end`;

const pageOf = (event: string): string => `string_agg(concat_ws(chr(29),
  event_seq, (${ms("due_at")})::bigint, (${ms(AGED_FROM)})::bigint, ${BYTES}, ${COMMON}, ${event}), chr(29))`;

/** Aggregates of waiting deliveries that are joined to their events. `$1` is their lane. */
export const PAGE = pageOf(EVENT);
export const PAGE_WITHOUT_EVENTS = pageOf("''");

/** The other members are there to be replaced: a spread is slow when more are added to it. */
function readCommon(text: string): Delivery {
  const [slot, attempts, atReplay, replays, kind, state, held, version, history = "", about = ""] =
    text.split(SEPARATOR);
  const [type, pair, provider, email] = JSON.parse(about);
  return {
    event_seq: 0,
    due_at: 0,
    aged_from: 0,
    bytes: 0,
    packed: "",
    slot: Number(slot),
    attempts: Number(attempts),
    attempts_at_replay: Number(atReplay),
    replays: Number(replays),
    priority: kind !== "f",
    urgent: kind === "u",
    retrying: state === "retrying",
    held: (held || undefined) as Delivery["held"],
    schema_version: Number(version),
    history: JSON.parse(history),
    type,
    subject: { pair, account: email ? { provider, email } : null },
  };
}

export function deliveriesOn(page?: string | null): Delivery[] {
  const parts = page?.split("\x1d") ?? [];
  const commonOf = rememberLast(readCommon);
  const deliveries: Delivery[] = [];
  for (let at = 0; at < parts.length; at += 6) {
    deliveries.push({
      ...commonOf(parts[at + 4] as string),
      event_seq: Number(parts[at]),
      due_at: Number(parts[at + 1]),
      aged_from: Number(parts[at + 2]),
      bytes: Number(parts[at + 3]),
      packed: parts[at + 5] as string,
    });
  }
  return deliveries;
}

/** The event that was read ahead with a delivery. */
export function unpackEvent({ packed, type }: Delivery): StoredEvent {
  const [event_id = "", occurred_at = "", source = "", scope = "", data = "", freeText] = packed.split(SEPARATOR);
  const event = { event_id, type, occurred_at, correlation_id: null, source, scope, data };
  return freeText ? { ...event, ...JSON.parse(freeText) } : event;
}
