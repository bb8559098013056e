import type { Context } from "@/lib/base/context";
import { withClient } from "@/lib/base/db/connection";
import { openDatabase } from "@/lib/base/db/database";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import type { Logger } from "@/lib/base/log";
import { retrying } from "@/lib/base/process";
import type { Settings } from "@/lib/base/settings";
import { type BackupOutcome, makeBackup, recordBackup } from "@/lib/install/backup/automatic";
import { unfinished } from "@/lib/install/backup/coming-back";
import { makesBackups } from "@/lib/install/backup/folder";
import { unlockDatabase } from "@/lib/install/key-file";
import { migrate, RESTORING, rowsOf } from "@/lib/install/migrate";
import { clusterUrl } from "@/lib/install/postgres/start";
import { reasonOf } from "../failure";

const TRIES_PER_WARNING = 30;

/** Migrates the database, after a backup, and checks the key against it. */
export async function openContext(settings: Settings, log: Logger): Promise<Context> {
  const url = settings.DATABASE_URL ?? (await clusterUrl(settings.TIERHOOK_DATA_DIR));
  const [restoring] = await withClient(url, (client) => rowsOf(client, RESTORING));
  if (restoring) throw unfinished(settings, restoring.file);
  let backup: BackupOutcome;
  await migrate(url, async (before) => {
    if (!makesBackups(settings)) return;
    log.info("making a backup before the upgrade");
    backup = await makeBackup(settings, url, log, { before });
  });
  const keyring = await withClient(url, (client) => unlockDatabase(client, settings));
  const db = openDatabase(url);
  await recordBackup(db.sql, backup);
  return { settings, db, keyring, log };
}

/** Repeats a step of the start for as long as the database is away, or the disk is full. */
export function waitingForDatabase<Result>(log: Logger, step: () => Promise<Result>): Promise<Result> {
  return retrying(step, (error, tries) => {
    if (!isDatabaseUnavailable(error) && (error as NodeJS.ErrnoException).code !== "ENOSPC") return false;
    if (tries % TRIES_PER_WARNING === 1) log.warn(`waiting for the database (${reasonOf(error)})`);
    return true;
  });
}
