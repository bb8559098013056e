/** Runs one statement with `$1`-style parameters. A `bigint` comes back as a number, a timestamp as a Date. */
export type Sql = <Row = Record<string, unknown>>(text: string, values?: unknown[]) => Promise<Row[]>;

/** The same, with each timestamp as the text that the API gives. */
export function withIsoTimes(sql: Sql): Sql {
  const isoTime = ([column, value]: [string, unknown]) => [column, value instanceof Date ? value.toISOString() : value];
  return async (text, values) =>
    (await sql(text, values)).map((row) => Object.fromEntries(Object.entries(row).map(isoTime)));
}
