import type pg from "pg";
import { getOrAdd } from "../memoize";
import { createPool, inTransaction } from "./connection";
import { positional, type Sql } from "./sql";

/** Connections for the fixed statements that every event passes through. Each is prepared once per connection. */
export interface HotDatabase {
  sql: Sql;
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/**
 * The queue is empty one moment and holds a million rows the next, and the planner's statistics lag behind.
 * The hot statements are written for their indexes, so their connections may not choose any of these instead.
 */
export const OTHER_METHODS: string[] = ["seqscan", "bitmapscan", "hashjoin", "mergejoin", "sort"];
const INDEX_PLANS = [...OTHER_METHODS.map((method) => `enable_${method}=off`), "plan_cache_mode=force_generic_plan"];

/** A server that says nothing for this long counts as away. */
const ANSWER_WITHIN_MS = 10_000;

const statementNames = new Map<string, string>();

function preparedOn(connection: pg.Pool | pg.PoolClient): Sql {
  return async (statement, given) => {
    const { text, values } = positional(statement, given);
    const name = getOrAdd(statementNames, text, () => `hot_${statementNames.size}`);
    return (await connection.query({ name, text, values })).rows;
  };
}

export function openHotDatabase(url: string, connections: number): HotDatabase {
  const pool = createPool(url, { max: connections, query_timeout: ANSWER_WITHIN_MS }, INDEX_PLANS);
  return {
    sql: preparedOn(pool),
    transaction: (work) => inTransaction(pool, "begin", (client) => work(preparedOn(client))),
    close: () => pool.end(),
  };
}
