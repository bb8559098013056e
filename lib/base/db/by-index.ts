import type { Database, Db, Isolation } from "./database";

const OTHER_METHODS = ["seqscan", "bitmapscan", "hashjoin", "mergejoin", "sort", "incremental_sort"];

/**
 * A transaction whose statements walk an index in its order, whatever the planner's statistics say.
 * To name the index, a statement writes `first_column = any(array[value])` and orders by that column too.
 * After a plain `=` the planner drops the column from the order, and may then filter the primary key instead.
 */
export function byIndex<Result>(
  db: Database,
  work: (tx: Db) => Promise<Result>,
  isolation?: Isolation,
): Promise<Result> {
  return db.transaction(async (tx) => {
    await tx.sql("select set_config('enable_' || method, 'off', true) from unnest($1::text[]) method", [OTHER_METHODS]);
    return work(tx);
  }, isolation);
}

/** The same for a read of several statements. They all see one moment, and so miss no row that moves between them. */
export function atOneMoment<Result>(db: Database, read: (tx: Db) => Promise<Result>): Promise<Result> {
  return byIndex(db, read, "RepeatableRead");
}
