import { z } from "zod";
import type { Sql } from "@/lib/base/db/sql";
import type { Page } from "@/lib/base/paging";
import type { SeqRange } from "./newest";

const STRETCH = { events: 5000, bytes: 16_000_000 };
/** After this long a search answers with what it has, and the client asks for more. */
const PATIENCE_MS = 300;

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

interface Search<Key> {
  range: SeqRange;
  /** It ends when it has found more than this many. */
  limit: number;
  /** Whether `find` has to read each event, with no index to help. */
  isSlow: boolean;
  find(stretch: SeqRange): Promise<Key[]>;
}

/** Searches from the newest event back. If it pauses, it has read everything down to `paused.seq`. */
export async function searchBack<Key>(
  sql: Sql,
  { range, limit, isSlow, find }: Search<Key>,
): Promise<{ found: Key[]; paused?: { seq: number; searched: Searched } }> {
  if (!isSlow) return { found: await find(range) };
  const began = performance.now();
  const found: Key[] = [];
  for (let { high } = range; ; ) {
    const stretch = await nextStretch(sql, { ...range, high });
    if (!stretch) return { found };
    const { seq, oldest, newest, received_at } = stretch;
    found.push(...(await find({ low: seq, high })));
    if (found.length > limit || seq === oldest) return { found };
    if (performance.now() - began > PATIENCE_MS) {
      const searched = { back_to: received_at.toISOString(), share: (newest - seq + 1) / (newest - oldest + 1) };
      return { found, paused: { seq, searched } };
    }
    high = seq - 1;
  }
}

interface Stretch {
  seq: number;
  received_at: Date;
  oldest: number;
  newest: number;
}

/** The oldest event of the next stretch, and the ends of the history. Asking a value's size does not read it. */
async function nextStretch(sql: Sql, { low, high }: SeqRange): Promise<Stretch | undefined> {
  const [stretch] = await sql<Stretch>(
    `select seq, received_at, (select min(seq) from events where seq >= $1::bigint) as oldest,
            (select max(seq) from events) as newest
     from events where seq = (
       select min(seq) from (
         select seq, sum(octet_length(data)) over (order by seq desc rows unbounded preceding) - octet_length(data) as before
         from events where seq between $1::bigint and $2::bigint order by seq desc limit ${STRETCH.events}) sized
       where before < ${STRETCH.bytes})`,
    [low, high],
  );
  return stretch;
}

/** A page of a list that `q` can search. */
export interface SearchPage<Item> extends Page<Item> {
  searched?: Searched;
}

export function searchPageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodType<SearchPage<z.output<Item>>, SearchPage<z.input<Item>>> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable(), searched: searchedSchema.optional() });
}
