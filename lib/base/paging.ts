import { z } from "zod";
import { type Sql, withIsoTimes } from "./db/sql";
import { invalid } from "./errors";

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: z.string().max(512).optional().describe("`next_cursor` of the page before."),
});
export type PageQuery = z.output<typeof pageQuery>;

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export function pageOf<Item extends z.ZodType>(item: Item): z.ZodType<Page<z.output<Item>>, Page<z.input<Item>>> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

/** Makes a page of rows that were read with `limit + 1`. */
export function toPage<Item>(rows: Item[], limit: number, cursorOf: (item: Item) => string): Page<Item> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next_cursor: rows.length > limit && last ? cursorOf(last) : null };
}

/** An empty filter is refused, since it would read as "everything". */
export const filterText = z.string().min(1).max(1024);

const NOT_A_CURSOR = "Not a cursor of this list.";

/** The integer key that an id from a path names. Anything else gives 0, which no row has. */
export function rowId(id: string): number {
  return /^[1-9]\d{0,8}$/.test(id) ? Number(id) : 0;
}

/** The cursor of a list that is paged by a number. */
export const numberCursor = z
  .string()
  .regex(/^\d{1,15}$/, NOT_A_CURSOR)
  .optional()
  .describe("`next_cursor` of the page before.");

/** One page of what `select` finds, newest first by its serial `id`. The id is given as text, as the API has it. */
export async function listNewest<Item extends { id: string }>(
  sql: Sql,
  select: string,
  { limit, cursor }: PageQuery,
  values: object = {},
): Promise<Page<Item>> {
  if (cursor && !rowId(cursor)) throw invalid([{ path: "cursor", message: NOT_A_CURSOR }]);
  const rows = await withIsoTimes(sql)<Item>(
    `select * from (${select}) listed where :before::bigint is null or id < :before order by id desc limit :take`,
    { ...values, before: cursor || null, take: limit + 1 },
  );
  const items = rows.map((row) => ({ ...row, id: String(row.id) }));
  return toPage(items, limit, ({ id }) => id);
}
