import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { SCHEMA, withClient } from "@/lib/base/db/connection";
import { TierhookError } from "@/lib/base/errors";
import { exists, renameDurably, writeDurably } from "@/lib/base/files";
import { createKeyring } from "@/lib/base/keyring";
import type { Settings } from "@/lib/base/settings";
import { checkKey, readKey, storedKeyId, writeKey } from "../key-file";
import { appliedMigrations, applyMigrations, checkServer, createSchema, lockMigrations, RESTORING } from "../migrate";
import { BrokenCluster, clusterDir, hasCluster, lockDataDir } from "../postgres/data-dir";
import { programsFor } from "../postgres/programs";
import { type Cluster, clusterUrl, startCluster } from "../postgres/start";
import { type Backup, loadTables, type OnProgress, prepareForCopy, qualified, type RowCounts } from "./archive";
import { inTheWay, markerOf, restoreCommand } from "./coming-back";

/** Longer than `serve` takes to end once it has lost its cluster. */
const LOCK_WAIT_MS = 20_000;

/**
 * Gives `fill` the private cluster. One that will not run, or any with `replace`, is first moved aside as it is, and
 * its new place is given.
 */
export async function restoreCluster(
  settings: Settings,
  file: string,
  replace: boolean,
  fill: (url: string) => Promise<RowCounts>,
): Promise<{ rows: RowCounts; old_cluster: string | null }> {
  const { TIERHOOK_DATA_DIR: dataDir, TIERHOOK_PG_BIN: binDir } = settings;
  const marker = markerOf(dataDir);
  const start = (): Promise<Cluster> => startCluster(dataDir, [], { binDir });
  const lock = await waitForLock(settings, file, replace);
  try {
    // With no PostgreSQL on the machine, this fails before anything has moved.
    await programsFor(dataDir, binDir).catch(unlessBroken);
    const mayStay = !replace && (await hasCluster(dataDir)) && !(await exists(marker));
    let cluster = mayStay ? await start().catch(unlessBroken) : undefined;
    let old_cluster = null;
    if (!cluster) {
      await writeDurably(marker, file, dataDir);
      old_cluster = await moveAside(clusterDir(dataDir));
      cluster = await start();
    }
    const rows = await fill(cluster.url).finally(cluster.stop);
    await rm(marker, { force: true });
    return { rows, old_cluster };
  } finally {
    lock.release();
  }
}

function unlessBroken(error: unknown): undefined {
  if (!(error instanceof BrokenCluster)) throw error;
}

/** A `serve` whose cluster is lost has the lock until it has ended, and again whenever a service manager retries it. */
async function waitForLock(settings: Settings, file: string, replace: boolean): Promise<{ release(): void }> {
  const dataDir = settings.TIERHOOK_DATA_DIR;
  for (const deadline = performance.now() + LOCK_WAIT_MS; performance.now() < deadline; await sleep(250)) {
    const lock = await lockDataDir(dataDir);
    if (lock) return lock;
    const works = await clusterUrl(dataDir)
      .then((url) => withClient(url, async () => true))
      .catch(() => false);
    if (works) throw inTheWay(settings, file);
  }
  const command = restoreCommand(settings, file, replace);
  throw new TierhookError("conflict", `Tierhook is already running on ${dataDir}. Stop it, and run:\n  ${command}`);
}

async function moveAside(cluster: string): Promise<string | null> {
  if (!(await exists(cluster))) return null;
  const aside = `${cluster}.old-${new Date().toISOString().replaceAll(":", "")}`;
  await renameDurably(cluster, aside);
  return aside;
}

/** Fills a database that Tierhook has never run on. The next start brings an older backup up to this release. */
export function restoreBackup(settings: Settings, url: string, backup: Backup, report: OnProgress): Promise<RowCounts> {
  return withClient(url, async (client) => {
    await checkServer(client);
    await prepareForCopy(client);
    await lockMigrations(client);
    await makeRoom(client, settings, backup.file);
    const present = await readKey(settings);
    // A private cluster's key file serves no other database, so it can give way to the key from before a rotation.
    const isFixed = settings.TIERHOOK_SECRET_KEY || settings.DATABASE_URL;
    if (present && isFixed) checkKey(settings, present, createKeyring(backup.key).id);
    await createSchema(client);
    await client.query(`
      drop table if exists ${RESTORING};
      create table ${RESTORING} as select ${pg.escapeLiteral(backup.file)}::text as file`);
    await applyMigrations(client, backup.manifest.migrations.length);

    const tables = backup.manifest.tables.map(({ name }) => qualified(name));
    await client.query("begin");
    const counts = await withoutRules(client, tables, () => loadTables(client, backup, report));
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
    await client.query(`analyze ${tables.join(", ")}`);
    return counts;
  });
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
async function withoutRules<Result>(client: pg.Client, tables: string[], load: () => Promise<Result>): Promise<Result> {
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
