// A filter, turned into the parameters of two conditions over `events e`. Lists, counts and jobs all use these two,
// so they match the same events. A parameter that is null asks nothing, and the planner drops its term.
import type { Sql } from "@/lib/base/db/sql";
import type { Configuration } from "@/lib/config/configuration";
import { levelOf } from "@/lib/events/level";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { readPast } from "@/lib/queue/backfill";
import { type EventFilter, spanOf } from "../filter";
import { LEVEL_IS_IN_DATA, plainTitleOf, readHeadlines } from "./headlines";
import { HOLDS_TEXT, patternsOf } from "./text";

/** All of the filter but its search and its times. */
export const EVENT_FITS = `
  (:seq::bigint[] is null or e.seq = any(:seq))
  and (:pair_uid::text[] is null or e.pair_uid = any(:pair_uid))
  and (:account_email::text[] is null or e.account_email = any(:account_email))
  and (:account_provider::text is null or e.account_provider = :account_provider)
  and (:type::text[] is null or e.type = any(:type))
  and (:type_and_level::text[] is null or e.type || ' ' || coalesce(e.level, '') = any(:type_and_level))
  and (:at_level::bigint[] is null or e.type <> '${LEVEL_IS_IN_DATA}' or e.seq = any(:at_level))`;

export const IS_FOUND = `(
  :q::text is null or starts_with(e.event_id, :q) or e.type = any(:found_types::text[])
  or e.pair_uid = any(:found_pairs::text[]) or e.account_email = any(:found_emails::text[])
  or e.seq = any(:titled::bigint[]) or ${HOLDS_TEXT})`;

/** What the list of events asks besides `EVENT_FITS`. */
export const IS_LISTED = `
  ${IS_FOUND} and (:unwanted::boolean is null or case when :unwanted then e.deliveries = 0 else e.deliveries > 0 end)
  and (:since::float8 is null or e.received_at >= time_of(:since))
  and (:until::float8 is null or e.received_at < time_of(:until))`;

const NO_FILTER = {
  seq: null as number[] | null,
  pair_uid: null as string[] | null,
  account_email: null as string[] | null,
  account_provider: null as string | null,
  type: null as string[] | null,
  /** A type, a space, and the level that the event came with, if any. */
  type_and_level: null as string[] | null,
  at_level: null as number[] | null,
};
type Narrowing = Partial<typeof NO_FILTER>;

export const NO_SEARCH = {
  q: null as string | null,
  found_types: null as string[] | null,
  found_pairs: null as string[] | null,
  found_emails: null as string[] | null,
  titled: null as number[] | null,
  plain: null as string | null,
  in_json: null as string | null,
  in_whole_json: null as string | null,
  /** Each of these has an index, and together they hold all that is found. `{}` is every event. */
  lookUps: [{}] as Narrowing[],
};

export const ANY_EVENT = { ...NO_FILTER, ...NO_SEARCH };

/** What SQL cannot tell. It judges the events of these `types`, and those that pass become the parameter `into`. */
interface Check {
  into: "at_level" | "titled";
  types: string[];
  passing(seqs: number[]): Promise<number[]>;
}

export type EventMatch = typeof ANY_EVENT &
  SeqRange & { since: number | null; until: number | null; unwanted?: boolean; checks: Check[] };

/** The events to look among, by `seq`, both ends included. */
type SeqRange = { low: number; high: number };

export function asksOfEvents(match: EventMatch): boolean {
  return match.q !== null || Object.keys(NO_FILTER).some((name) => match[name as keyof Narrowing] !== null);
}

/**
 * A range that holds every event between two times, so that a list of last March does not read everything since.
 * Concurrent requests are not numbered quite in the order of their times, so each end is the wider of two readings:
 * two seconds further out, and the thousand events just inside.
 */
const READ_RANGE = `
  select least(
           coalesce((select seq from events where received_at < time_of(:since::float8 - 2000)
                     order by received_at desc limit 1), 0),
           (select min(seq) from (
              select seq from events where received_at >= time_of(:since) order by received_at limit 1000) inside)) as low,
         greatest(
           coalesce((select seq from events where received_at > time_of(:until::float8 + 2000)
                     order by received_at limit 1), (select max(seq) from events), 0),
           (select max(seq) from (
              select seq from events where received_at < time_of(:until) order by received_at desc limit 1000) inside)) as high`;

/** Hops from one type to the next in the index, where `distinct` would read every event. */
const READ_TYPES = `
  with recursive types as (
    select (select min(type) from events where type > '') as type
    union all
    select (select min(type) from events where type > types.type) from types where type is not null)
  select type from types where type is not null`;

export async function storedTypes(sql: Sql): Promise<string[]> {
  return (await sql<{ type: string }>(READ_TYPES)).map(({ type }) => type);
}

export async function readSeqs(sql: Sql, statement: string, values: Record<string, unknown>): Promise<number[]> {
  return (await sql<{ seq: number }>(statement, values)).map(({ seq }) => seq);
}

const BY_ID = "select seq from events where event_id = :id";

/** `inPayloads` is for those who may read payloads: what a search finds tells what is in them. */
export async function matchOf(
  sql: Sql,
  configuration: Configuration,
  filter: EventFilter & { unwanted?: boolean },
  inPayloads: boolean,
): Promise<EventMatch> {
  const { event, event_id, pair, account, level, q, unwanted } = filter;
  const [since, until] = spanOf(filter.since, filter.until);
  const [range] = (await sql(READ_RANGE, { since, until })) as [SeqRange];
  let match: EventMatch = { ...ANY_EVENT, ...range, since, until, unwanted, checks: [] };
  if (event_id) match.seq = await readSeqs(sql, BY_ID, { id: event_id });
  if (pair) match.pair_uid = [pair];
  if (account) {
    const [, provider = null, email = ""] = /^(?:account:)?(?:([^:]+):)?(.*)$/s.exec(account) ?? [];
    match.account_email = [email.toLowerCase()];
    match.account_provider = provider;
  }
  if (event?.endsWith(".*")) {
    match.type = (await storedTypes(sql)).filter((type) => type.startsWith(event.slice(0, -1)));
  } else if (event) match.type = [event];
  if (level) match = await atLevels(sql, match, level.split(","));
  return q ? searchedFor(sql, configuration, match, q, inPayloads) : match;
}

/** The level that counts is not stored. For all types but one, it follows from the type and the level that was given. */
async function atLevels(sql: Sql, match: EventMatch, levels: string[]): Promise<EventMatch> {
  const fitting = (match.type ?? (await storedTypes(sql)))
    .flatMap((type) => [undefined, ...EVENT_LEVELS].map((level) => ({ type, level })))
    .filter((event) => ["{}", '{"errors":1}'].some((data) => levels.includes(levelOf({ ...event, data }))));
  const type = [...new Set(fitting.map(({ type }) => type))];
  const hasLevel: Check = {
    into: "at_level",
    types: type.filter((one) => one === LEVEL_IS_IN_DATA),
    async passing(seqs) {
      const passed: number[] = [];
      for await (const event of readPast(sql, seqs)) if (levels.includes(levelOf(event))) passed.push(event.seq);
      return passed;
    },
  };
  const type_and_level = fitting.map(({ type, level = "" }) => `${type} ${level}`);
  return { ...match, type, type_and_level, checks: [hasLevel] };
}

/** Up to this many events are looked up by the beginning of their id. For more, walking all events is quicker. */
const FEW_IDS = 2000;
/** No id holds the last character of Unicode, so this is the range of those that begin so. */
const BY_ID_PREFIX = `
  select seq from events where event_id >= :q and event_id < :q || '\u{10ffff}' order by event_id limit ${FEW_IDS + 1}`;
/** A shorter text may be an event's id and also an order's number in other events. */
const SHORTEST_PASTED_ID = 16;

/** Adds a search: for each thing that the text could name, and for the text itself. */
async function searchedFor(
  sql: Sql,
  configuration: Configuration,
  match: EventMatch,
  q: string,
  inPayloads: boolean,
): Promise<EventMatch> {
  const named = (text: string): boolean => text.toLowerCase().includes(q.toLowerCase());
  const types = match.type ?? (await storedTypes(sql));
  const pairs = [...configuration.pairs.values()].filter((pair) => [pair.uid, pair.label, pair.local_path].some(named));
  const found_types = types.filter((type) => named(type) || (inPayloads && named(plainTitleOf(type))));
  const found_pairs = [q, ...pairs.map(({ uid }) => uid)];
  const found_emails = [...configuration.accounts.values()].map(({ email }) => email.toLowerCase()).filter(named);
  const search = { ...match, q, found_types, found_pairs, found_emails };

  // Whoever pastes an event's id wants that event at once, not after a walk through all newer ones.
  const isPastedId = q.length >= SHORTEST_PASTED_ID && (await readSeqs(sql, BY_ID, { id: q })).length > 0;
  if (inPayloads && !isPastedId) {
    const others = types.filter((type) => !found_types.includes(type));
    return { ...search, ...patternsOf(q), checks: [...match.checks, titleCheck(sql, configuration, others, q)] };
  }
  const begun = await readSeqs(sql, BY_ID_PREFIX, { q });
  if (begun.length > FEW_IDS) return search;
  const among = <Value>(allowed: Value[] | null, found: Value[]): Value[] =>
    found.filter((value) => !allowed || allowed.includes(value));
  const lookUps = [
    { seq: among(match.seq, begun) },
    { type: found_types },
    { pair_uid: among(match.pair_uid, found_pairs) },
    { account_email: among(match.account_email, found_emails) },
  ];
  return { ...search, lookUps };
}

/**
 * A title such as "File uploaded in Photos: 119.pdf" is not stored, so it is written again for each event.
 * That is slow, and a single word needs none of it: the search finds that in the type's title, the pair or the data.
 */
function titleCheck(sql: Sql, configuration: Configuration, types: string[], q: string): Check {
  const fold = (text: string): string => text.normalize().toLowerCase();
  return {
    into: "titled",
    types: /[ :]/.test(q) ? types : [],
    async passing(seqs) {
      const headlines = await readHeadlines(sql, configuration, { role: "operator" }, seqs);
      return seqs.filter((seq) => fold(headlines.get(seq)?.title ?? "").includes(fold(q)));
    },
  };
}
