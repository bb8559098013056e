import { remembered } from "../memoize";

/** By name, for parameters that are written `:name`, or a list for `$1`, `$2` and so on. */
export type SqlValues = object | unknown[];

/** Runs one statement. A `bigint` comes back as a number, a timestamp as a Date. */
export type Sql = <Row = Record<string, unknown>>(text: string, values?: SqlValues) => Promise<Row[]>;

/** A statement as PostgreSQL takes it, which knows only `$1`, `$2` and so on. */
export function positional(statement: string, values: SqlValues = []): { text: string; values: unknown[] } {
  if (Array.isArray(values)) return { text: statement, values };
  const { text, names } = numbered(statement);
  const missing = names.find((name) => !(name in values));
  if (missing) throw new Error(`The statement's parameter :${missing} has no value.`);
  return { text, values: names.map((name) => Reflect.get(values, name)) };
}

const numbered = remembered((statement) => {
  const names: string[] = [];
  // Comments, quoted text and `::` casts are matched only to be passed over.
  const text = statement.replace(/--.*|'[^']*'|::|:([a-z_]+)/g, (match, name?: string) => {
    if (!name) return match;
    if (!names.includes(name)) names.push(name);
    return `$${names.indexOf(name) + 1}`;
  });
  return { text, names };
});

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
