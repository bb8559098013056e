import type pg from "pg";
import { plural } from "@/lib/base/counts";
import { withClient } from "@/lib/base/db/connection";
import { openDatabase } from "@/lib/base/db/database";
import { createKeyring, type Keyring } from "@/lib/base/keyring";
import type { Settings } from "@/lib/base/settings";
import { lanesOf } from "@/lib/config/lanes";
import { keyOfDatabase } from "@/lib/install/key-file";
import { appliedMigrations, checkPooler, checkServer, pendingMigrations } from "@/lib/install/migrate";
import { loadConfiguration } from "@/lib/routing/load";
import { missingSecrets } from "@/lib/transport/secrets";
import { reasonOf } from "../failure";
import { withDatabase } from "../local-database";
import { type Check, failed, passed, refused } from "./check";

export interface MissingSecret {
  target_key: string;
  source: string;
}

interface Findings {
  checks: Check[];
  /** What this process cannot read. Absent when the configuration could not be opened. */
  missing?: MissingSecret[];
}

/** Looks at the database and the key directly, and changes neither. */
export async function examineDatabase(settings: Settings): Promise<Findings> {
  try {
    return await withDatabase(settings, (url) => withClient(url, (client) => examine(client, url, settings)));
  } catch (error) {
    const fix = settings.DATABASE_URL
      ? "Check that PostgreSQL runs, and the host, user, password and database in DATABASE_URL."
      : "Start `tierhook serve`, and read what it prints.";
    return { checks: [refused("database", reasonOf(error), fix)] };
  }
}

async function examine(client: pg.Client, url: string, settings: Settings): Promise<Findings> {
  await checkPooler(client, url);
  await checkServer(client);
  const pending = await pendingMigrations(await appliedMigrations(client), "This database");
  if (pending.length > 0) {
    const finding = `It lacks ${plural(pending.length, "migration")}.`;
    return { checks: [failed("database", finding, "Start `tierhook serve`, which applies them.")] };
  }
  const database = await examineServer(client);

  let keyring: Keyring;
  try {
    keyring = createKeyring(await keyOfDatabase(client, settings));
  } catch (error) {
    return { checks: [database, refused("key", reasonOf(error), "Run this as the user that runs Tierhook.")] };
  }
  const checks = [database, passed("key", `The key with the id ${keyring.id} fits the database.`)];
  return { checks, missing: await unreadableSecrets(url, keyring, settings) };
}

async function examineServer(client: pg.Client): Promise<Check> {
  const { rows } = await client.query(`
    select split_part(current_setting('server_version'), ' ', 1) as version,
           pg_size_pretty(pg_database_size(current_database())) as size,
           array(select name from pg_settings where name in ('fsync', 'autovacuum') and setting = 'off') as off`);
  const { version, size, off } = rows[0];
  if (off.length === 0)
    return passed("database", `PostgreSQL ${version} holds ${size}, and its tables are up to date.`);
  const why = "Without fsync a power cut loses events, and without autovacuum the queue slows down.";
  return failed("database", `PostgreSQL runs without ${off.join(" and ")}.`, `Change that in postgresql.conf. ${why}`);
}

async function unreadableSecrets(url: string, keyring: Keyring, settings: Settings): Promise<MissingSecret[]> {
  const db = openDatabase(url);
  const configuration = await loadConfiguration(db, keyring).finally(() => db.close());
  const missing: MissingSecret[] = [];
  for (const [target_key, { uses }] of lanesOf(configuration)) {
    const sources = await Promise.all(uses.map(({ target }) => missingSecrets(target, settings)));
    for (const source of new Set(sources.flat())) missing.push({ target_key, source });
  }
  return missing;
}
