import { invalid, notFound } from "@/lib/errors";
import type { PageQuery } from "@/lib/paging";

const SERIAL = /^[1-9]\d{0,8}$/;

/** The number in an id from a path. Text that is no such number names nothing. */
export function serialId(text: string, what: string): number {
  if (!SERIAL.test(text)) throw notFound(what);
  return Number(text);
}

/** Prisma's arguments for one page of a table with serial ids, newest first, as `toPage` wants it. */
export function newestFirst({ limit, cursor }: PageQuery): {
  where: { id?: { lt: number } };
  orderBy: { id: "desc" };
  take: number;
} {
  if (cursor && !SERIAL.test(cursor)) throw invalid([{ path: "cursor", message: "Not a cursor of this list." }]);
  return { where: cursor ? { id: { lt: Number(cursor) } } : {}, orderBy: { id: "desc" }, take: limit + 1 };
}
