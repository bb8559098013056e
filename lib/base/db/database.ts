import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { TierhookError } from "../errors";
import { createPool, inTransaction, SCHEMA } from "./connection";
import { type Prisma, PrismaClient } from "./generated/client";
import { type HotDatabase, OTHER_METHODS, openHotDatabase } from "./hot";
import { positional, type Sql, type SqlValues } from "./sql";

/** The database, or one transaction in it: Prisma for ordinary reads and writes, SQL for the rest. */
export interface Db {
  prisma: Prisma.TransactionClient;
  sql: Sql;
}

export interface Database extends Db {
  url: string;
  hot: HotDatabase;
  transaction<Result>(work: (tx: Db) => Promise<Result>): Promise<Result>;
  /**
   * A transaction whose statements walk an index in its order, whatever the planner's statistics say.
   * To name the index, a statement writes `first_column = any(array[value])` and orders by that column too.
   * After a plain `=` the planner drops the column from the order, and may then filter the primary key instead.
   */
  byIndex<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** The same for a read of several statements. They all see one moment, and so miss no row that moves between them. */
  atOneMoment<Result>(read: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** The same database, for work that `signal` ends: its SQL statement under way is cancelled, and no other begins. */
  until(signal: AbortSignal): Database;
  close(): Promise<void>;
}

/** Long enough to move a million deliveries in one statement. */
const LIMITS = { maxWait: 10_000, timeout: 600_000 };

const ONLY_INDEXES = [...OTHER_METHODS, "incremental_sort"]
  .map((method) => `set local enable_${method} = off;`)
  .join("");

export function openDatabase(url: string): Database {
  const pool = createPool(url, { max: 8 });
  const hot = openHotDatabase(url, 4);
  let client: PrismaClient | undefined;
  // Made on first use: its query compiler costs memory that a worker seldom needs.
  const prisma = (): PrismaClient => {
    client ??= new PrismaClient({ adapter: new PrismaPg(pool, { schema: SCHEMA }) });
    return client;
  };
  function until(signal?: AbortSignal): Database {
    const ending = (sql: Sql): Sql => (signal ? cancellable(sql, signal, hot) : sql);
    const byIndexAt = (isolation: string): Database["byIndex"] => {
      const begin = `begin isolation level ${isolation}; ${ONLY_INDEXES}`;
      return (work) => inTransaction(pool, begin, (connection) => work(ending(sqlOn(connection))));
    };
    return {
      url,
      hot,
      until,
      get prisma() {
        return prisma();
      },
      async sql(text, values) {
        if (!signal) return sqlOn(pool)(text, values);
        // It keeps the connection until a cancel is over, which could otherwise hit the next user's statement.
        const connection = await pool.connect();
        return ending(sqlOn(connection))<never>(text, values).finally(() => connection.release());
      },
      transaction: (work) => prisma().$transaction((tx) => work({ prisma: tx, sql: ending(sqlIn(tx)) }), LIMITS),
      byIndex: byIndexAt("read committed"),
      atOneMoment: byIndexAt("repeatable read"),
      async close() {
        await client?.$disconnect();
        await Promise.all([pool.end(), hot.close()]);
      },
    };
  }
  return until();
}

const CANCEL =
  "select pg_cancel_backend(pid) from pg_stat_activity where state = 'active' and starts_with(query, :mark)";
const CANCEL_AGAIN_MS = 100;

/** Each statement begins with a comment of its own, by which another connection finds it. */
function cancellable(sql: Sql, signal: AbortSignal, other: HotDatabase): Sql {
  // Each statement under way listens, and a read may run many side by side.
  setMaxListeners(0, signal);
  function refuseIfEnded(): void {
    if (signal.aborted) throw new TierhookError("busy", "The client has hung up.");
  }
  return async <Row>(statement: string, given?: SqlValues) => {
    const { text, values } = positional(statement, given);
    refuseIfEnded();
    const mark = `/* ${randomUUID()} */`;
    let isRunning = true;
    let cancelling: Promise<void> | undefined;
    async function cancel(): Promise<void> {
      // The first cancel may reach the server before the statement does.
      while (isRunning) await other.sql(CANCEL, { mark }).then(() => delay(CANCEL_AGAIN_MS));
    }
    const onAbort = (): void => {
      cancelling = cancel().catch(() => {});
    };
    signal.addEventListener("abort", onAbort);
    try {
      return await sql<Row>(`${mark} ${text}`, values);
    } finally {
      isRunning = false;
      signal.removeEventListener("abort", onAbort);
      await cancelling;
      refuseIfEnded();
    }
  };
}

function sqlOn(connection: pg.Pool | pg.PoolClient): Sql {
  return async (statement, given) => (await connection.query(positional(statement, given))).rows;
}

function sqlIn(tx: Prisma.TransactionClient): Sql {
  return async <Row>(statement: string, given?: SqlValues) => {
    const { text, values } = positional(statement, given);
    const rows = await tx.$queryRawUnsafe<Record<string, unknown>[]>(text, ...values);
    for (const row of rows) {
      for (const [column, value] of Object.entries(row)) if (typeof value === "bigint") row[column] = Number(value);
    }
    return rows as Row[];
  };
}
