import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { SCHEMA, withClient } from "@/lib/base/db/connection";
import { TierhookError } from "@/lib/base/errors";
import { createKeyring, type Keyring, reseal, sealLasting } from "@/lib/base/keyring";
import type { Settings } from "@/lib/base/settings";
import { prepareForCopy } from "./backup/archive";
import { NEXT_KEY_FILE, newKey, storedKeyId, unlockDatabase, writeKey } from "./key-file";
import { appliedMigrations, pendingMigrations } from "./migrate";

/** What producers wrote stays as they wrote it. */
const PRODUCERS_TABLES = ["events", "inbox"];
/** How long the connections of a Tierhook that has just been stopped may take to close. */
const CLOSING_MS = 2000;

/**
 * Seals everything under a new key, in one transaction. Wherever it is cut off, the database has one of the two keys,
 * and that key is on disk or in the environment. Gives the new key's id.
 */
export function rotateKey(settings: Settings, url: string, onTable: (name: string) => void): Promise<string> {
  const { TIERHOOK_SECRET_KEY: inEnvironment, TIERHOOK_NEW_SECRET_KEY: chosen } = settings;
  if (inEnvironment && !chosen) {
    throw new TierhookError(
      "invalid",
      "The key is in TIERHOOK_SECRET_KEY, which Tierhook cannot change. " +
        "Make a key with `openssl rand -base64 32`, keep it, and give it to this command in TIERHOOK_NEW_SECRET_KEY.",
    );
  }
  const key = chosen ? Buffer.from(chosen, "base64") : newKey();
  const next = createKeyring(key);

  return withClient(url, async (client) => {
    await prepareForCopy(client);
    if ((await pendingMigrations(await appliedMigrations(client), "This database")).length > 0) {
      throw new TierhookError("conflict", "This database is not up to date. Start Tierhook once, and stop it again.");
    }
    await client.query(`set search_path = ${SCHEMA}`);
    await refuseWhileRunning(client);
    if (inEnvironment && (await storedKeyId(client)) === next.id) return next.id;
    const old = await unlockDatabase(client, settings);
    if (old.id === next.id) return next.id;

    await client.query("begin");
    // A process that starts from now on waits for this row, and one that started before has shown itself.
    await client.query("select from installation for update");
    await refuseWhileRunning(client);
    if (!inEnvironment) await writeKey(settings, key, NEXT_KEY_FILE);
    await resealEverything(client, old, next, onTable);
    await client.query(
      "update installation set key_id = $1, sealed_lasting_keys = $2, config_version = config_version + 1",
      [next.id, sealLasting(old, next)],
    );
    // Their cookies were made with the old key.
    await client.query("delete from sessions");
    await client.query(
      `insert into audit_entries (actor, actor_kind, action, subject, before, after)
       values ('command line', 'system', 'key.rotate', 'global', $1, $2)`,
      [{ id: old.id }, { id: next.id }],
    );
    await client.query("commit");
    // This moves the new key's file into place, as the next start otherwise would.
    if (!inEnvironment) await unlockDatabase(client, settings);
    return next.id;
  });
}

async function refuseWhileRunning(client: pg.Client): Promise<void> {
  for (const deadline = performance.now() + CLOSING_MS; performance.now() < deadline; await sleep(100)) {
    await client.query("select pg_stat_clear_snapshot()");
    const others = await client.query(
      `select from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()
         and application_name = current_setting('application_name')`,
    );
    if (others.rowCount === 0) return;
  }
  throw new TierhookError("conflict", "Tierhook is running on this database. Stop every web process and worker first.");
}

/** Sealed text begins with its key's id and ends with its label, so no list of places is needed, and none can be missed. */
async function resealEverything(
  client: pg.Client,
  old: Keyring,
  next: Keyring,
  onTable: (name: string) => void,
): Promise<void> {
  const { rows: columns } = await client.query(
    `select attrelid::regclass::text as table, quote_ident(attname) as column, format_type(atttypid, null) as type
     from pg_attribute join pg_class on pg_class.oid = attrelid
     where relnamespace = $1::regnamespace and relkind = 'r' and relname <> all($2) and attgenerated = ''
       and atttypid = any('{text, varchar, text[], json, jsonb}'::regtype[]) order by 1, 2`,
    [SCHEMA, PRODUCERS_TABLES],
  );
  for (const { table, column, type } of columns) {
    onTable(table);
    const { rows } = await client.query(
      `select ctid as place, ${column}::text as text from ${table} where strpos(${column}::text, $1) > 0`,
      [`${old.id}.`],
    );
    for (const { place, text } of rows) {
      await client.query(`update ${table} set ${column} = $2::${type} where ctid = $1`, [
        place,
        reseal(text, old, next),
      ]);
    }
  }
}
