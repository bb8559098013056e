/** Runs one statement with `$1`-style parameters. A `bigint` comes back as a number, a timestamp as a Date. */
export type Sql = <Row = Record<string, unknown>>(text: string, values?: unknown[]) => Promise<Row[]>;
