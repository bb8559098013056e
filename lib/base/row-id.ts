import { z } from "zod";
import { invalid } from "./errors";
import type { PageQuery } from "./paging";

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

/** Prisma's arguments for one page of a table with serial ids, newest first, as `toPage` wants it. */
export function newestFirst({ limit, cursor }: PageQuery): {
  where: { id?: { lt: number } };
  orderBy: { id: "desc" };
  take: number;
} {
  if (cursor && !rowId(cursor)) throw invalid([{ path: "cursor", message: NOT_A_CURSOR }]);
  return { where: cursor ? { id: { lt: rowId(cursor) } } : {}, orderBy: { id: "desc" }, take: limit + 1 };
}
