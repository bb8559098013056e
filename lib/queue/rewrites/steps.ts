// Work on more deliveries than one transaction should touch goes in steps: the rewrites, and an operator's jobs.
import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import type { Routing } from "@/lib/config/routing";
import { currentRouting } from "@/lib/routing/current";

/** A kind of such work. Each piece of it is a row, which says how far it has come. */
export interface SteppedWork<Row> {
  /** Selects the rows that may take a step now. With an `:id`, only that one. */
  due: string;
  /** Changes the next few deliveries, and stores the row's progress. */
  step(sql: Sql, routing: Routing, row: Row): Promise<void>;
}

/**
 * Takes one step in each row that is due, and says whether there was any. A step commits with its progress,
 * so a crash neither repeats nor skips a delivery.
 */
export async function takeSteps<Row>(ctx: Context, { due, step }: SteppedWork<Row>, only?: number): Promise<boolean> {
  const rows = await ctx.db.sql<{ id: number }>(due, { id: only });
  for (const { id } of rows) {
    await ctx.db.byIndex(async (sql) => {
      // Another process may have taken it further, or to its end.
      const [row] = await sql<Row>(`${due} for update`, { id });
      if (row) await step(sql, await currentRouting(ctx), row);
    });
  }
  return rows.length > 0;
}
