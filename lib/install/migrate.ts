import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import type pg from "pg";
import { SCHEMA, withClient } from "@/lib/base/db/connection";
import { cannotStart } from "@/lib/base/errors";
import { VERSION } from "@/lib/base/version";
import { PACKAGE_ROOT } from "./package-root";

const MIGRATIONS_DIR = join(PACKAGE_ROOT, "prisma/migrations");
const OLDEST_SERVER = 14;

/**
 * A restore makes the tables first and fills them second. Cut off in between, it would look like a new installation.
 * So this table names the backup, until the transaction that loads the rows drops it.
 */
export const RESTORING = `${SCHEMA}.restoring`;

/**
 * Brings the database up to this release, in one transaction. Processes that start together wait for each other.
 * `beforeUpgrade` runs when a database that is not empty is about to change, and is given the first migration's name.
 */
export async function migrate(url: string, beforeUpgrade?: (migration: string) => Promise<void>): Promise<void> {
  await withClient(url, async (client) => {
    await checkPooler(client, url);
    await lockMigrations(client);
    await checkServer(client);
    const applied = await appliedMigrations(client);
    const pending = await pendingMigrations(applied, "This database");
    if (!pending[0]) return;
    if (applied.length > 0) await beforeUpgrade?.(pending[0]);
    await applyMigrations(client, pending.length);
  });
}

/** The lock lasts until the connection closes. */
export async function lockMigrations(client: pg.Client): Promise<void> {
  await client.query("select pg_advisory_lock(hashtext('tierhook migrations'))");
}

export async function appliedMigrations(client: pg.Client): Promise<string[]> {
  return (await rowsOf(client, `${SCHEMA}.migrations`)).sort((a, b) => a.id - b.id).map(({ name }) => name);
}

/** None when there is no such table. */
export async function rowsOf(client: pg.Client, table: string): Promise<pg.QueryResultRow[]> {
  const { rows } = await client.query("select to_regclass($1) as found", [table]);
  return rows[0].found ? (await client.query(`table ${table}`)).rows : [];
}

/** What this release has beyond `applied`. Refuses `subject` when it has a migration that this release lacks. */
export async function pendingMigrations(applied: string[], subject: string): Promise<string[]> {
  const known = (await readdir(MIGRATIONS_DIR)).map((file) => basename(file, ".sql"));
  const unknown = applied.find((name) => !known.includes(name));
  if (!unknown) return known.filter((name) => !applied.includes(name));
  throw cannotStart(
    `${subject} is from a newer release than Tierhook ${VERSION}: it has the migration ${unknown}. ` +
      "Nothing was changed. Upgrade Tierhook.",
  );
}

/** Applies the next `count` migrations in one transaction, under the caller's lock. */
export async function applyMigrations(client: pg.Client, count: number): Promise<void> {
  const { runner } = await import("node-pg-migrate");
  await createSchema(client);
  await runner({
    dbClient: client,
    dir: MIGRATIONS_DIR,
    direction: "up",
    count,
    schema: SCHEMA,
    migrationsTable: "migrations",
    singleTransaction: true,
    noLock: true,
    log: () => {},
  });
}

/** Even "if not exists" needs CREATE on the database, which the owner of a ready-made schema may lack. */
export async function createSchema(client: pg.Client): Promise<void> {
  const { rowCount } = await client.query("select from pg_namespace where nspname = $1", [SCHEMA]);
  if (rowCount === 0) await client.query(`create schema ${SCHEMA}`);
}

export async function checkServer(client: pg.Client): Promise<void> {
  const { rows } = await client.query(
    "select current_setting('server_version_num')::int / 10000 as major, current_setting('server_encoding') as encoding",
  );
  const { major, encoding } = rows[0];
  if (major < OLDEST_SERVER) {
    throw cannotStart(`Tierhook needs PostgreSQL ${OLDEST_SERVER} or later. This is ${major}.`);
  }
  if (encoding !== "UTF8") {
    throw cannotStart(
      `The database's encoding is ${encoding}. Make one in UTF8: createdb --encoding UTF8 --template template0 tierhook`,
    );
  }
}

/** Refuses a pooler that shares sessions out: it loses their settings, locks and LISTEN, and gives them to others. */
export async function checkPooler(client: pg.Client, url: string): Promise<void> {
  const first = await backendOf(client);
  // A pooler greets its clients with a process id that it makes up.
  if (first === (client as pg.Client & { processID: number }).processID) return;
  if (first === (await backendOf(client)) && first !== (await withClient(url, backendOf))) return;
  throw cannotStart(
    "DATABASE_URL leads to a pooler in transaction mode, which loses session settings, locks and LISTEN. " +
      "Connect to PostgreSQL directly, or through a pool in session mode.",
  );
}

async function backendOf(client: pg.Client): Promise<number> {
  return (await client.query("select pg_backend_pid() as pid")).rows[0].pid;
}
