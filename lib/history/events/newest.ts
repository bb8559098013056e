import type { Sql } from "@/lib/base/db/sql";
import { type EventFilter, endOf } from "./filter";
import { type Bind, binder, type EventMatch, matchConditions } from "./match";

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
  const statement = column
    ? `select found.seq from unnest(${bind(match[column], "text[]")}) wanted, lateral (
         select e.seq from events e where e.${column} = any(array[wanted]) and ${where}
         order by e.${column} desc, e.seq desc limit ${limit}) found
       order by found.seq desc limit ${limit}`
    : `select e.seq from events e where ${where} order by e.seq desc limit ${limit}`;
  return (await sql<{ seq: number }>(statement, values)).map(({ seq }) => seq);
}
