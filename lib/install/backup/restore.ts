import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import type pg from "pg";
import copyStreams from "pg-copy-streams";
import { withClient } from "@/lib/base/db/connection";
import { SCHEMA } from "@/lib/base/db/pool";
import { createKeyring } from "@/lib/base/keyring";
import type { Settings } from "@/lib/base/settings";
import { checkKey, readKey, storedKeyId, writeKey } from "../key-file";
import { appliedMigrations, applyMigrations, checkServer, lockMigrations, pendingMigrations } from "../migrate";
import {
  copyStatement,
  KEY,
  MANIFEST,
  type Manifest,
  manifestSchema,
  notABackup,
  prepareForCopy,
  qualified,
  type RowCounts,
  readArchive,
} from "./archive";
import { inTheWay } from "./coming-back";
import { markRestoring, RESTORING } from "./restoring";

export interface Backup {
  file: string;
  manifest: Manifest;
  key: Buffer;
}

type OnRead = (bytes: number) => void;

/** Reads the whole file, so that a damaged one, or one from a newer release, is refused before anything is made. */
export async function checkBackup(file: string, onRead: OnRead): Promise<Backup> {
  const texts = new Map<string, string>();
  const tables = new Set<string>();
  for await (const { name, content } of readArchive(file, onRead)) {
    if (name === MANIFEST || name === KEY) texts.set(name, content.toString());
    else tables.add(dirname(name));
  }
  const manifest = parseManifest(texts.get(MANIFEST) ?? "");
  const key = texts.get(KEY);
  if (!manifest || !key || !manifest.tables.every(({ name }) => tables.has(name))) throw notABackup(file);
  await pendingMigrations(manifest.migrations, "This backup");
  return { file, manifest, key: Buffer.from(key, "base64") };
}

/** Fills a database that Tierhook has never run on. The next start brings an older backup up to this release. */
export function restoreBackup(settings: Settings, url: string, backup: Backup, onRead: OnRead): Promise<RowCounts> {
  return withClient(url, async (client) => {
    await checkServer(client);
    await prepareForCopy(client);
    await lockMigrations(client);
    await makeRoom(client, settings, backup.file);
    const present = await readKey(settings);
    // A private cluster's key file serves no other database, so it can give way to the key from before a rotation.
    const isFixed = settings.TIERHOOK_SECRET_KEY || settings.DATABASE_URL;
    if (present && isFixed) checkKey(settings, present, createKeyring(backup.key).id);
    await markRestoring(client, backup.file);
    await applyMigrations(client, backup.manifest.migrations.length);

    await client.query("begin");
    const counts = await withoutRules(client, backup.manifest, () => loadTables(client, backup, onRead));
    for (const { name, value } of backup.manifest.sequences) {
      await client.query("select setval($1, $2)", [qualified(name), value]);
    }
    if (!present?.equals(backup.key)) {
      if (present) await writeKey(settings, present, `secret.key.old-${createKeyring(present).id}`);
      await writeKey(settings, backup.key);
    }
    // A backup's own record is of the one before it, which is no longer the one to go back to.
    if (counts.last_backup) await client.query(`delete from ${qualified("last_backup")}`);
    await client.query(`drop table ${RESTORING}`);
    await client.query("commit");
    await client.query(`analyze ${backup.manifest.tables.map(({ name }) => qualified(name)).join(", ")}`);
    return counts;
  });
}

function parseManifest(text: string): Manifest | undefined {
  try {
    return manifestSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

async function makeRoom(client: pg.Client, settings: Settings, file: string): Promise<void> {
  if ((await appliedMigrations(client)).length === 0) return;
  if (await storedKeyId(client)) throw inTheWay(settings, file);
  // Tables without a key are what an interrupted restore leaves. The schema stays: this role may be unable to make one.
  const { rows } = await client.query(
    `select format('drop table if exists %s cascade', oid::regclass) as drop
     from pg_class where relnamespace = $1::regnamespace and relkind = 'r' and relname <> 'restoring'
     union all
     select format('drop routine if exists %s cascade', oid::regprocedure) from pg_proc where pronamespace = $1::regnamespace`,
    [SCHEMA],
  );
  await client.query(rows.map(({ drop }) => drop).join(";"));
}

/** The rows already agree with one another: triggers would count them twice, and references would need an order. */
async function withoutRules<Result>(
  client: pg.Client,
  manifest: Manifest,
  load: () => Promise<Result>,
): Promise<Result> {
  const tables = manifest.tables.map(({ name }) => qualified(name));
  const { rows: references } = await client.query(
    `select format('alter table %s drop constraint %I', conrelid::regclass, conname) as off,
            format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as on
     from pg_constraint where connamespace = $1::regnamespace and contype = 'f'`,
    [SCHEMA],
  );
  const triggers = tables.map((table) => ({
    off: `alter table ${table} disable trigger user`,
    on: `alter table ${table} enable trigger user`,
  }));
  const rules = [...references, ...triggers];
  for (const { off } of rules) await client.query(off);
  await client.query(`truncate ${tables.join(", ")}`);
  const result = await load();
  for (const { on } of rules) await client.query(on);
  return result;
}

async function loadTables(client: pg.Client, { file, manifest }: Backup, onRead: OnRead): Promise<RowCounts> {
  const entries = readArchive(file, onRead);
  let next = await entries.next();
  while (!next.done && [MANIFEST, KEY].includes(next.value.name)) next = await entries.next();

  async function* partsOf(table: string): AsyncGenerator<Buffer> {
    while (!next.done && dirname(next.value.name) === table) {
      yield next.value.content;
      next = await entries.next();
    }
  }

  const counts: RowCounts = {};
  for (const table of manifest.tables) {
    const rows = client.query(copyStreams.from(copyStatement(table, "from stdin")));
    await pipeline(partsOf(table.name), rows);
    counts[table.name] = rows.rowCount;
  }
  if (!next.done) throw notABackup(file);
  return counts;
}
