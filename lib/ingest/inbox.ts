import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { takeTurn } from "@/lib/base/db/turn";
import { TierhookError } from "@/lib/base/errors";
import type { IncomingEvent } from "@/lib/events/event";
import { storeTakenEvents } from "@/lib/queue/enqueue";
import { discover } from "./discover";
import { parseEvents } from "./parse";

const MOST_ROWS = 500;
const MOST_BYTES = 2_000_000;

/** Takes in some of what `tierhook.emit` wrote, oldest first. True when there may be more. */
export async function drainInbox(ctx: Context): Promise<boolean> {
  if ((await ctx.db.hot.sql("select from inbox where refusal is null order by id limit 1")).length === 0) return false;
  const stored = await storeTakenEvents(ctx, (sql) => take(ctx, sql));
  await discover(ctx, [...stored.keys()]);
  return stored.size > 0;
}

async function take({ log }: Context, sql: Sql): Promise<IncomingEvent[]> {
  // One worker at a time, which keeps the events in order.
  if (!(await takeTurn(sql, "inbox"))) return [];
  const rows = await sql<{ id: number; body: string }>(
    `select id, body from (
       select id, body, sum(octet_length(body)) over (order by id) - octet_length(body) as before
       from inbox where refusal is null order by id limit ${MOST_ROWS}) oldest
     where before < ${MOST_BYTES}`,
  );

  const events: IncomingEvent[] = [];
  for (const { id, body } of rows) {
    try {
      events.push(...parseEvents(body, Date.now()));
    } catch (error) {
      if (!(error instanceof TierhookError)) throw error;
      log.error({ inbox_id: id, reason: error.message }, "an emitted event was refused, and stays in tierhook.inbox");
      await sql("update inbox set refusal = $2 where id = $1", [id, error.message]);
    }
  }
  await sql("delete from inbox where id = any($1::bigint[]) and refusal is null", [rows.map(({ id }) => id)]);
  return events;
}
