import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { type Prisma, PrismaClient } from "./generated/client";
import { type HotDatabase, openHotDatabase } from "./hot";
import { createPool, SCHEMA } from "./pool";
import type { Sql } from "./sql";

/** The database, or one transaction in it: Prisma for ordinary reads and writes, SQL for the rest. */
export interface Db {
  prisma: Prisma.TransactionClient;
  sql: Sql;
}

export type Isolation = Prisma.TransactionIsolationLevel;

export interface Database extends Db {
  url: string;
  hot: HotDatabase;
  transaction<Result>(work: (tx: Db) => Promise<Result>, isolationLevel?: Isolation): Promise<Result>;
  /** The same database, for work that `signal` ends: its SQL statement under way is cancelled, and no other begins. */
  until(signal: AbortSignal): Database;
  close(): Promise<void>;
}

/** Long enough to move a million deliveries in one statement. */
const TRANSACTION_LIMITS = { maxWait: 10_000, timeout: 600_000 };

export function openDatabase(url: string): Database {
  const pool = createPool(url, { max: 8 });
  const hot = openHotDatabase(url, 4);
  let client: PrismaClient | undefined;
  // Made on first use: its query compiler costs memory that a worker seldom needs.
  const prisma = (): PrismaClient => {
    client ??= new PrismaClient({ adapter: new PrismaPg(pool, { schema: SCHEMA }) });
    return client;
  };
  const db: Database = {
    url,
    hot,
    get prisma() {
      return prisma();
    },
    sql: sqlOn(pool),
    transaction: (work, isolationLevel) =>
      prisma().$transaction((tx) => work({ prisma: tx, sql: sqlIn(tx) }), { ...TRANSACTION_LIMITS, isolationLevel }),
    until: (signal) => ({
      url,
      hot,
      get prisma() {
        return prisma();
      },
      async sql(text, values) {
        // It keeps the connection until a cancel is over, which could otherwise hit the next user's statement.
        const connection = await pool.connect();
        return cancellable(sqlOn(connection), signal, hot)<never>(text, values).finally(() => connection.release());
      },
      transaction: (work, isolationLevel) =>
        db.transaction((tx) => work({ ...tx, sql: cancellable(tx.sql, signal, hot) }), isolationLevel),
      until: db.until,
      close: db.close,
    }),
    async close() {
      await client?.$disconnect();
      await Promise.all([pool.end(), hot.close()]);
    },
  };
  return db;
}

function sqlOn(connection: pg.Pool | pg.PoolClient): Sql {
  return async (text, values) => (await connection.query(text, values)).rows;
}

const CANCEL = "select pg_cancel_backend(pid) from pg_stat_activity where state = 'active' and starts_with(query, $1)";
const CANCEL_AGAIN_MS = 100;

/** Each statement begins with a comment of its own, by which another connection finds it. */
function cancellable(sql: Sql, signal: AbortSignal, other: HotDatabase): Sql {
  return async <Row>(text: string, values?: unknown[]) => {
    signal.throwIfAborted();
    const mark = `/* ${randomUUID()} */`;
    let isRunning = true;
    let cancelling: Promise<void> | undefined;
    async function cancel(): Promise<void> {
      // The first cancel may reach the server before the statement does.
      while (isRunning) await other.sql(CANCEL, [mark]).then(() => delay(CANCEL_AGAIN_MS));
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
      signal.throwIfAborted();
    }
  };
}

function sqlIn(tx: Prisma.TransactionClient): Sql {
  return async <Row>(text: string, values: unknown[] = []) => {
    const rows = await tx.$queryRawUnsafe<Record<string, unknown>[]>(text, ...values);
    for (const row of rows) {
      for (const [column, value] of Object.entries(row)) if (typeof value === "bigint") row[column] = Number(value);
    }
    return rows as Row[];
  };
}
