import type { Sql } from "./sql";

/** Whether this transaction is the one that works on `table` now. It waits for no other, and keeps the turn to its end. */
export async function takeTurn(sql: Sql, table: "inbox" | "lane_notices"): Promise<boolean> {
  const [turn] = await sql<{ ours: boolean }>(`select pg_try_advisory_xact_lock('${table}'::regclass::bigint) as ours`);
  return turn?.ours === true;
}
