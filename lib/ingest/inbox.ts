import { type Context, perContext } from "@/lib/base/context";
import { type Sql, tryLock } from "@/lib/base/db/sql";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import { TierhookError } from "@/lib/base/errors";
import type { IncomingEvent } from "@/lib/events/event";
import { storeTakenEvents } from "@/lib/queue/enqueue";
import { discover } from "./discover";
import { parseEvents } from "./parse";

const MOST_ROWS = 500;
const MOST_BYTES = 2_000_000;
const MOST_TRIES = 3;

interface Row {
  id: number;
  body: string;
}

/** After a batch has failed, its rows are `suspects` and are taken one by one. The row `id` has failed `tries` times. */
const troubleOf = perContext(() => ({ suspects: 0, id: 0, tries: 0 }));

/** Takes in some of what `tierhook.emit` wrote, oldest first. True when there may be more. */
export async function drainInbox(ctx: Context): Promise<boolean> {
  if ((await ctx.db.hot.sql("select from inbox where refusal is null order by id limit 1")).length === 0) return false;
  const trouble = troubleOf(ctx);
  let rows: Row[] = [];
  try {
    const stored = await storeTakenEvents(ctx, async (sql) => {
      rows = await oldest(sql, trouble.suspects > 0 ? 1 : MOST_ROWS);
      return take(ctx, sql, rows);
    });
    trouble.suspects -= Math.min(trouble.suspects, rows.length);
    await discover(ctx, [...stored.keys()]);
    return rows.length > 0;
  } catch (error) {
    const [row] = rows;
    if (!row || !mayBeTheirFault(rows, error)) throw error;
    trouble.suspects = Math.max(trouble.suspects, rows.length);
    if (rows.length > 1) return true;
    trouble.tries = trouble.id === row.id ? trouble.tries + 1 : 1;
    trouble.id = row.id;
    if (trouble.tries < MOST_TRIES) throw error;
    ctx.log.error({ err: error, inbox_id: row.id }, "an emitted event could not be stored");
    await refuse(ctx, ctx.db.hot.sql, row, `Storing it failed ${MOST_TRIES} times. The worker's log has the cause.`);
    trouble.tries = 0;
    return true;
  }
}

/** An outage or a full disk is no row's fault. But a large row can outlast a time limit, which looks like an outage. */
function mayBeTheirFault(rows: Row[], error: unknown): boolean {
  const isOutOfRoom = String((error as { code?: string }).code).startsWith("53");
  return !isDatabaseUnavailable(error) || (!isOutOfRoom && rows.some(({ body }) => body.length > MOST_BYTES));
}

const READ_OLDEST = `
  select id, body from (
    select id, body, sum(octet_length(body)) over (order by id) - octet_length(body) as before
    from inbox where refusal is null order by id limit :most) oldest
  where before < ${MOST_BYTES}`;

async function oldest(sql: Sql, most: number): Promise<Row[]> {
  // One worker at a time, which keeps the events in order.
  return (await tryLock(sql, "inbox")) ? sql<Row>(READ_OLDEST, { most }) : [];
}

async function refuse({ log }: Context, sql: Sql, { id }: Row, reason: string): Promise<void> {
  log.error({ inbox_id: id, reason }, "an emitted event was refused, and stays in tierhook.inbox");
  await sql("update inbox set refusal = :reason where id = :id", { id, reason });
}

async function take(ctx: Context, sql: Sql, rows: Row[]): Promise<IncomingEvent[]> {
  const events: IncomingEvent[] = [];
  for (const row of rows) {
    try {
      events.push(...parseEvents(row.body, Date.now()));
    } catch (error) {
      if (!(error instanceof TierhookError)) throw error;
      await refuse(ctx, sql, row, error.message);
    }
  }
  await sql("delete from inbox where id = any(:ids::bigint[]) and refusal is null", { ids: rows.map(({ id }) => id) });
  return events;
}
