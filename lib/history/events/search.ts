// Finds the newest events of a match, by an index where it can, and else a stretch of the history at a time.
import { z } from "zod";
import type { Sql } from "@/lib/base/db/sql";
import { type Page, toPage } from "@/lib/base/paging";
import { EVENT_FITS, type EventMatch, NO_SEARCH, readSeqs } from "./match";

/** Columns with an index on (column, seq), the most selective first. */
const INDEXED = ["pair_uid", "account_email", "type"] as const;

/** The `seq` of events that include the newest `limit` which fit and meet `more`, SQL over `events e`. Needs `byIndex`. */
export async function newestEvents(sql: Sql, match: EventMatch, more: string, limit: number | null): Promise<number[]> {
  const where = `e.seq between :low::bigint and :high::bigint and ${EVENT_FITS} and ${more}`;
  const found: number[][] = [];
  for (const lookUp of match.lookUps) {
    const values = { ...match, ...lookUp, limit };
    const column = values.seq ? undefined : INDEXED.find((name) => values[name]);
    const statement = column
      ? `select found.seq from unnest(:wanted::text[]) wanted, lateral (
           select e.seq from events e where e.${column} = any(array[wanted]) and ${where}
           order by e.${column} desc, e.seq desc limit :limit::int) found
         order by found.seq desc limit :limit`
      : `select e.seq from events e where ${where} order by e.seq desc limit :limit::int`;
    found.push(await readSeqs(sql, statement, column ? { ...values, [column]: null, wanted: values[column] } : values));
  }
  return [...new Set(found.flat())].sort((a, b) => b - a);
}

/** Few enough that requests which come in meanwhile hardly wait. */
const CHECKED_AT_ONCE = 200;

/** The match with the results of its checks, for the events in its range that meet `more`. */
export async function checked<Match extends EventMatch>(sql: Sql, match: Match, more: string): Promise<Match> {
  let result = match;
  for (const { into, types: type, passing } of match.checks) {
    const unsure = type.length > 0 ? await newestEvents(sql, { ...result, ...NO_SEARCH, type }, more, null) : [];
    const passed: number[] = [];
    while (unsure.length > 0) passed.push(...(await passing(unsure.splice(-CHECKED_AT_ONCE))));
    result = { ...result, [into]: passed };
  }
  return result;
}

const searchedSchema = z
  .object({
    back_to: z.iso.datetime().describe("When the oldest event that was read came in."),
    share: z.number().describe("About how much of the history that is, from 0 to 1."),
  })
  .meta({
    id: "Searched",
    description: "The search has not read everything, so this page may be short or empty. Go on with `next_cursor`.",
  });
export type Searched = z.output<typeof searchedSchema>;

/** A page of a list that `q` can search. */
export interface SearchPage<Item> extends Page<Item> {
  searched?: Searched;
}

export function searchPageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodType<SearchPage<z.output<Item>>, SearchPage<z.input<Item>>> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable(), searched: searchedSchema.optional() });
}

const STRETCH = { events: 5000, bytes: 16_000_000 };
/** After this long a search answers with what it has, and the client asks for more. */
const PATIENCE_MS = 300;

/** The oldest event of the next stretch, and the ends of the history. Asking a value's size does not read it. */
const NEXT_STRETCH = `
  select seq, received_at, (select min(seq) from events where seq >= :low::bigint) as oldest,
         (select max(seq) from events) as newest
  from events where seq = (
    select min(seq) from (
      select seq, sum(octet_length(data)) over (order by seq desc rows unbounded preceding) - octet_length(data) as before
      from events where seq between :low::bigint and :high::bigint order by seq desc limit ${STRETCH.events}) sized
    where before < ${STRETCH.bytes})`;
type Stretch = { seq: number; received_at: Date; oldest: number; newest: number };

/** A list of events or of deliveries. */
export interface Searchable<Match, Key> {
  /** SQL over `events e`: it could be on the list. */
  mayHold: string;
  /** Newest first, and at least `limit` if there are as many. */
  find(sql: Sql, match: Match, limit: number): Promise<Key[]>;
  cursorAfter(key: Key): string;
  /** The cursor of what is older than this event. */
  cursorBelow(seq: number): string;
}

/** One page of a list's keys. A match with checks has to read each event, so its page may end early and say so. */
export async function searchPage<Match extends EventMatch, Key>(
  sql: Sql,
  { mayHold, find, cursorAfter, cursorBelow }: Searchable<Match, Key>,
  match: Match,
  limit: number,
): Promise<SearchPage<Key>> {
  const findIn = async (part: Match): Promise<Key[]> => find(sql, await checked(sql, part, mayHold), limit + 1);
  if (match.checks.length === 0 || match.seq) return toPage(await findIn(match), limit, cursorAfter);
  const began = performance.now();
  const found: Key[] = [];
  for (let { low, high } = match; found.length <= limit && high >= low; ) {
    const [stretch] = await sql<Stretch>(NEXT_STRETCH, { low, high });
    if (!stretch) break;
    const { seq, oldest, newest, received_at } = stretch;
    found.push(...(await findIn({ ...match, low: seq, high })));
    if (found.length <= limit && seq > oldest && performance.now() - began > PATIENCE_MS) {
      const searched = { back_to: received_at.toISOString(), share: (newest - seq + 1) / (newest - oldest + 1) };
      return { items: found, next_cursor: cursorBelow(seq), searched };
    }
    high = seq - 1;
  }
  return toPage(found, limit, cursorAfter);
}
