import { z } from "zod";

/** The integer key that an id from a path names. Anything else gives 0, which no row has. */
export function rowId(id: string): number {
  return /^[1-9]\d{0,8}$/.test(id) ? Number(id) : 0;
}

/** The cursor of a list that is paged by a number. */
export const numberCursor = z
  .string()
  .regex(/^\d{1,15}$/, "Not a cursor of this list.")
  .optional()
  .describe("`next_cursor` of the page before.");
