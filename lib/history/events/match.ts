import type { Sql } from "@/lib/base/db/sql";
import type { Configuration } from "@/lib/config/configuration";
import { levelOf } from "@/lib/events/level";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { readPast } from "@/lib/queue/backfill";
import { type EventFilter, endOf } from "./filter";
import { fullTitleOf, LEVEL_IS_IN_DATA, plainTitleOf, readHeadlines } from "./headlines";
import { holdsText, mayHoldWord } from "./text";

/** A filter in the terms of the events table. Every member that is set must hold. */
export interface EventMatch {
  seq?: number[];
  pair_uid?: string[];
  account_email?: string[];
  type?: string[];
  account_provider?: string[];
  id_prefix?: [string];
  /** In its title, message or data. Every event has to be read for this. */
  text?: [string];
  /** All of them are in its data or scope. */
  words?: string[];
  /** Its type, a space, and the level that it came with, if any. */
  type_and_level?: string[];
  /** What SQL cannot tell. Only `newestEvents` applies these, so other statements need `withoutChecks` first. */
  checks?: Check[];
}

/** Gives those of the events that pass. */
export type Check = (sql: Sql, seqs: number[]) => Promise<number[]>;

/** Adds a parameter to a statement and gives its placeholder. */
export type Bind = (value: unknown, type: string) => string;

export function binder(values: unknown[]): Bind {
  return (value, type) => `$${values.push(value)}::${type}`;
}

/** Up to this many events are looked up by the beginning of their id. For more, walking all events is quicker. */
const FEW_IDS = 2000;
/** A shorter text may be an event's id and also an order's number in other events. */
const SHORTEST_PASTED_ID = 16;

/** The filter without its search, its levels and its times. */
export async function matchOf(sql: Sql, { event, event_id, pair, account }: EventFilter): Promise<EventMatch> {
  const match: EventMatch = {};
  if (event_id) {
    const found = await sql<{ seq: number }>("select seq from events where event_id = $1", [event_id]);
    match.seq = found.map(({ seq }) => seq);
  }
  if (pair) match.pair_uid = [pair];
  if (account) {
    const [, provider, email = ""] = /^(?:account:)?(?:([^:]+):)?(.*)$/s.exec(account) ?? [];
    match.account_email = [email.toLowerCase()];
    if (provider) match.account_provider = [provider];
  }
  if (event?.endsWith(".*"))
    match.type = (await storedTypes(sql)).filter((type) => type.startsWith(event.slice(0, -1)));
  else if (event) match.type = [event];
  return match;
}

/** An event matches the filter, apart from its times, when it meets any of these. */
export async function matchesOf(
  sql: Sql,
  configuration: Configuration,
  filter: EventFilter,
  inPayloads: boolean,
): Promise<EventMatch[]> {
  const match = await matchOf(sql, filter);
  const matches = filter.q ? await searchMatches(sql, configuration, match, filter.q, inPayloads) : [match];
  const levels = filter.level?.split(",");
  if (!levels) return matches;
  const types = await storedTypes(sql);
  return matches.flatMap((each) => atLevels(each, each.type ?? types, levels));
}

/** The level that counts is not stored. For all types but one, it follows from the type and the level that was given. */
function atLevels(match: EventMatch, types: string[], levels: string[]): EventMatch[] {
  const fitting = types
    .filter((type) => type !== LEVEL_IS_IN_DATA)
    .flatMap((type) => [undefined, ...EVENT_LEVELS].map((level) => ({ type, level })))
    .filter((event) => levels.includes(levelOf(event)));
  const byColumns = {
    ...match,
    type: [...new Set(fitting.map(({ type }) => type))],
    type_and_level: fitting.map(({ type, level = "" }) => `${type} ${level}`),
  };
  if (!types.includes(LEVEL_IS_IN_DATA)) return [byColumns];

  const hasLevel: Check = async (sql, seqs) => {
    const passed: number[] = [];
    for await (const event of readPast(sql, seqs)) if (levels.includes(levelOf(event))) passed.push(event.seq);
    return passed;
  };
  const mayFit = [undefined, ...EVENT_LEVELS].filter((level) =>
    ["{}", '{"errors":1}'].some((data) => levels.includes(levelOf({ type: LEVEL_IS_IN_DATA, level, data }))),
  );
  const byData = {
    ...match,
    type: [LEVEL_IS_IN_DATA],
    type_and_level: mayFit.map((level) => `${LEVEL_IS_IN_DATA} ${level ?? ""}`),
    checks: [...(match.checks ?? []), hasLevel],
  };
  return [byColumns, byData];
}

/**
 * Narrows `match` by a search, once for each thing that the text could name. An event may meet any of them.
 * `inPayloads` is for those who may read payloads: what a search finds tells what is in them.
 */
async function searchMatches(
  sql: Sql,
  configuration: Configuration,
  match: EventMatch,
  q: string,
  inPayloads: boolean,
): Promise<EventMatch[]> {
  const named = (text: string): boolean => text.toLowerCase().includes(q.toLowerCase());
  const narrow = <Value>(allowed: Value[] | undefined, found: Value[]): Value[] =>
    [...new Set(found)].filter((value) => !allowed || allowed.includes(value));
  const pairs = [...configuration.pairs.values()].filter(({ uid, label, local_path }) =>
    [uid, label, local_path].some(named),
  );
  const emails = [...configuration.accounts.values()].map(({ email }) => email.toLowerCase());
  const begun = await seqsByIdPrefix(sql, q);
  const stored = await storedTypes(sql);
  const types = stored.filter((type) => named(type) || (inPayloads && named(plainTitleOf(type))));
  const matches: EventMatch[] = [
    begun.length > FEW_IDS ? { ...match, id_prefix: [q] } : { ...match, seq: narrow(match.seq, begun) },
    { ...match, type: narrow(match.type, types) },
    { ...match, pair_uid: narrow(match.pair_uid, [q, ...pairs.map(({ uid }) => uid)]) },
    { ...match, account_email: narrow(match.account_email, emails.filter(named)) },
  ];
  // Whoever pastes an event's id wants that event at once, not after a walk through all newer ones.
  const isPastedId =
    q.length >= SHORTEST_PASTED_ID && (await sql("select from events where event_id = $1", [q])).length;
  if (inPayloads && !isPastedId) {
    const others = narrow(match.type, stored).filter((type) => !types.includes(type));
    matches.push({ ...match, text: [q] }, { ...match, ...byHeadline(configuration, others, q) });
  }
  return matches.filter((each) => Object.values(each).every((values) => values.length > 0));
}

/**
 * A title such as "File uploaded in Photos: 119.pdf" is not stored, so it is written again for each event that may have it.
 * That is slow, and a single word needs none of it: the search finds that in the type's title, the pair or the data.
 */
function byHeadline(configuration: Configuration, types: string[], q: string): EventMatch {
  const fold = (text: string): string => text.normalize().toLowerCase();
  const wordsOf = (text: string): string[] => fold(text).match(/[\p{L}\p{M}\p{N}._]{3,}/gu) ?? [];
  const asked = wordsOf(q);
  const mayHaveIt = (type: string): boolean =>
    q.includes(": ") || wordsOf(`${plainTitleOf(type)} ${fullTitleOf(type)}`).some((word) => asked.includes(word));
  // A word such as "119.pdf" is neither wording nor a figure. Unless it is in a type or a label, the event itself holds it.
  const names = fold([...types, ...[...configuration.pairs.values()].map(({ label }) => label)].join(" "));
  const words = asked.filter((word) => /\p{L}/u.test(word) && /[\d._]/.test(word) && !names.includes(word));
  const hasTitle: Check = async (sql, seqs) => {
    const headlines = await readHeadlines(sql, configuration, { role: "operator" }, seqs);
    return seqs.filter((seq) => fold(headlines.get(seq)?.title ?? "").includes(fold(q)));
  };
  return {
    type: /[ :]/.test(q) ? types.filter(mayHaveIt) : [],
    ...(words.length > 0 && { words }),
    checks: [hasTitle],
  };
}

/** SQL over `events e`. */
export function matchConditions({ checks: _, ...match }: EventMatch, bind: Bind): string[] {
  const bindText = (text: string): string => bind(text, "text");
  return Object.entries<string[] | number[]>(match).map(([column, values]) => {
    if (column === "text") return holdsText(String(values[0]), bindText);
    if (column === "words") return values.map((word) => mayHoldWord(String(word), bindText)).join(" and ");
    if (column === "type_and_level") return `e.type || ' ' || coalesce(e.level, '') = any(${bind(values, "text[]")})`;
    if (column === "id_prefix") return `starts_with(e.event_id, ${bind(values[0], "text")})`;
    return `e.${column} = any(${bind(values, column === "seq" ? "bigint[]" : "text[]")})`;
  });
}

/** Whether looking for it means reading any number of events, with no index to help. */
export function isSlow({ text, type_and_level, checks, seq }: EventMatch): boolean {
  return Boolean(text || type_and_level || checks) && seq === undefined;
}

/** SQL over `events e`, for the part of the Events page's filter that is in no `EventMatch`. */
export function ownConditions(filter: EventFilter & { unwanted?: boolean }, bind: Bind): string[] {
  const wanted = filter.unwanted === undefined ? [] : [filter.unwanted ? "e.deliveries = 0" : "e.deliveries > 0"];
  return [...timeConditions("e.received_at", filter, bind), ...wanted];
}

export function timeConditions(column: string, { since, until }: EventFilter, bind: Bind): string[] {
  const conditions: string[] = [];
  if (since) conditions.push(`${column} >= to_timestamp(${bind(Date.parse(since) / 1000, "float8")})`);
  if (until) conditions.push(`${column} < to_timestamp(${bind(endOf(until) / 1000, "float8")})`);
  return conditions;
}

async function seqsByIdPrefix(sql: Sql, prefix: string): Promise<number[]> {
  const found = await sql<{ seq: number }>(
    // No id holds the last character of Unicode, so this is the range of those that begin so.
    "select seq from events where event_id >= $1 and event_id < $2 order by event_id limit $3",
    [prefix, `${prefix}\u{10ffff}`, FEW_IDS + 1],
  );
  return found.map(({ seq }) => seq);
}

/** Hops from one type to the next in the index, where `distinct` would read every event. */
export async function storedTypes(sql: Sql): Promise<string[]> {
  const rows = await sql<{ type: string }>(
    `with recursive types as (
       select (select min(type) from events where type > '') as type
       union all
       select (select min(type) from events where type > types.type) from types where type is not null)
     select type from types where type is not null`,
  );
  return rows.map(({ type }) => type);
}
