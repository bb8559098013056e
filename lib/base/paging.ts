import { z } from "zod";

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
