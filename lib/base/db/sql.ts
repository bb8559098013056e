/** Runs one statement with `$1`-style parameters. A `bigint` comes back as a number, a timestamp as a Date. */
export type Sql = <Row = Record<string, unknown>>(text: string, values?: unknown[]) => Promise<Row[]>;

/** The same, with each timestamp as the text that the API gives. */
export function withIsoTimes(sql: Sql): Sql {
  const isoTime = ([column, value]: [string, unknown]) => [column, value instanceof Date ? value.toISOString() : value];
  return async (text, values) =>
    (await sql(text, values)).map((row) => Object.fromEntries(Object.entries(row).map(isoTime)));
}

/** Whether this transaction is the one that works on `table` now. It waits for no other, and keeps the lock to its end. */
export async function tryLock(sql: Sql, table: string): Promise<boolean> {
  const [lock] = await sql<{ ours: boolean }>(`select pg_try_advisory_xact_lock('${table}'::regclass::bigint) as ours`);
  return lock?.ours === true;
}
