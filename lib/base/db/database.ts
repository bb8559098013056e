import { PrismaPg } from "@prisma/adapter-pg";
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
  return {
    url,
    hot,
    get prisma() {
      return prisma();
    },
    sql: async (text, values) => (await pool.query(text, values)).rows,
    transaction: (work, isolationLevel) =>
      prisma().$transaction((tx) => work({ prisma: tx, sql: sqlIn(tx) }), { ...TRANSACTION_LIMITS, isolationLevel }),
    async close() {
      await client?.$disconnect();
      await Promise.all([pool.end(), hot.close()]);
    },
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
