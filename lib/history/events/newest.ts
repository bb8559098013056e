import type { Sql } from "@/lib/base/db/sql";
import { type EventFilter, endOf } from "./filter";
import { type Bind, binder, type Check, type EventMatch, matchConditions } from "./match";

/** The events to look among, by `seq`, both ends included. */
export interface SeqRange {
  low: number;
  high: number;
}

/**
 * Turns the filter's times into a range that holds every event between them, so that a list of last March
 * does not read everything since. Concurrent requests are not numbered quite in the order of their times,
 * so each end is the wider of two readings: two seconds further out, and the thousand events just inside.
 */
export async function seqRange(sql: Sql, { since, until }: EventFilter, before = Infinity): Promise<SeqRange> {
  const range = { low: 0, high: Math.min(before, Number.MAX_SAFE_INTEGER) };
  if (since) {
    const [edge] = await sql<{ seq: number }>(
      `select least(
         coalesce((select seq from events where received_at < to_timestamp($1::float8 - 2) order by received_at desc limit 1), 0),
         (select min(seq) from (
            select seq from events where received_at >= to_timestamp($1::float8) order by received_at limit 1000) inside)
       ) as seq`,
      [Date.parse(since) / 1000],
    );
    range.low = edge?.seq ?? 0;
  }
  if (until) {
    const [edge] = await sql<{ seq: number }>(
      `select greatest(
         coalesce((select seq from events where received_at > to_timestamp($1::float8 + 2) order by received_at limit 1), $2::bigint),
         (select max(seq) from (
            select seq from events where received_at < to_timestamp($1::float8) order by received_at desc limit 1000) inside)
       ) as seq`,
      [endOf(until) / 1000, range.high],
    );
    range.high = Math.min(range.high, edge?.seq ?? Infinity);
  }
  return range;
}

/** Columns with an index on (column, seq), the most selective first. */
const INDEXED = ["pair_uid", "account_email", "type"] as const;

/** The `seq` of the newest events that meet `match` and `more`, which is SQL over `events e`. Needs `byIndex`. */
export async function newestEvents(
  sql: Sql,
  match: EventMatch,
  { low, high }: SeqRange,
  limit: number,
  more: (bind: Bind) => string[],
): Promise<number[]> {
  const values: unknown[] = [];
  const bind = binder(values);
  const column = match.seq ? undefined : INDEXED.find((name) => match[name]);
  const rest = Object.fromEntries(Object.entries(match).filter(([name]) => name !== column));
  const where = [
    `e.seq between ${bind(low, "bigint")} and ${bind(high, "bigint")}`,
    ...matchConditions(rest, bind),
    ...more(bind),
  ].join(" and ");
  // It is not known how many will fail a check, so then all are found.
  const most = match.checks ? "all" : limit;
  const statement = column
    ? `select found.seq from unnest(${bind(match[column], "text[]")}) wanted, lateral (
         select e.seq from events e where e.${column} = any(array[wanted]) and ${where}
         order by e.${column} desc, e.seq desc limit ${most}) found
       order by found.seq desc limit ${most}`
    : `select e.seq from events e where ${where} order by e.seq desc limit ${most}`;
  const seqs = (await sql<{ seq: number }>(statement, values)).map(({ seq }) => seq);
  return match.checks ? firstPassing(sql, seqs, match.checks, limit) : seqs;
}

/** Few enough that requests which come in meanwhile hardly wait. */
const CHECKED_AT_ONCE = 200;

async function firstPassing(sql: Sql, seqs: number[], checks: Check[], limit: number): Promise<number[]> {
  const passed: number[] = [];
  for (let from = 0; from < seqs.length && passed.length < limit; from += CHECKED_AT_ONCE) {
    let some = seqs.slice(from, from + CHECKED_AT_ONCE);
    for (const check of checks) some = await check(sql, some);
    passed.push(...some);
  }
  return passed.sort((a, b) => b - a).slice(0, limit);
}

/** The same match, with its checks turned into a list of the events that pass them. */
export async function withoutChecks(
  sql: Sql,
  match: EventMatch,
  range: SeqRange,
  more: (bind: Bind) => string[],
): Promise<EventMatch> {
  return match.checks ? { seq: await newestEvents(sql, match, range, Infinity, more) } : match;
}
