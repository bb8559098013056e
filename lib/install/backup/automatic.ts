import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { formatBytes } from "@/lib/base/counts";
import { withClient } from "@/lib/base/db/connection";
import { SCHEMA } from "@/lib/base/db/pool";
import type { Sql } from "@/lib/base/db/sql";
import { MIB, onSameDisk, readDisk } from "@/lib/base/disk";
import { TierhookError } from "@/lib/base/errors";
import { giveToOwnerOf, renameDurably } from "@/lib/base/files";
import { createKeyring } from "@/lib/base/keyring";
import type { Logger } from "@/lib/base/log";
import type { Settings } from "@/lib/base/settings";
import { clusterDir } from "../postgres/data-dir";
import { noteTrouble, type Trouble } from "../troubles";
import { backupFolder, backupName, listBackups } from "./folder";

interface Made {
  file: string;
  bytes: number;
  keyId: string;
  sharesDisk: boolean;
}

/** Undefined when another process is making one, or when Tierhook has never run on the database. */
export type BackupOutcome = Made | Trouble | undefined;

interface Options {
  /** The migration that is about to be applied. */
  before?: string;
  onProgress?(doing: string): void;
}

/**
 * A copy differs from its original in one of these: a restore makes the table of migrations anew, a copied database
 * has another name, and the private cluster is named after its folder.
 */
export const SERIES_PREFIX = `(
  select format('tierhook-%s-%s-', left(instance_id::text, 8), left(md5(concat(
    to_char(run_on, 'YYYYMMDDHH24MISSUS'), current_database(), current_setting('cluster_name'))), 6))
  from ${SCHEMA}.installation, ${SCHEMA}.migrations where key_id is not null order by migrations.id limit 1)`;

class NoRoom extends Error {}

/** Makes a backup in the folder, checks it, and only then deletes the oldest. It needs no particular migration. */
export function makeBackup(settings: Settings, url: string, log: Logger, options: Options): Promise<BackupOutcome> {
  return withClient(url, async (client) => {
    const { rows } = await client.query(
      `select pg_try_advisory_lock(hashtext('tierhook backup')) as ours, ${SERIES_PREFIX} as prefix`,
    );
    if (!rows[0].ours || !rows[0].prefix) return undefined;
    try {
      const made = await writeAndRotate(settings, url, rows[0].prefix, options);
      log.info({ file: made.file, bytes: made.bytes }, "made a backup");
      return made;
    } catch (err) {
      log.error({ err }, "no backup was made");
      return troubleOf(err);
    }
  });
}

async function writeAndRotate(settings: Settings, url: string, prefix: string, options: Options): Promise<Made> {
  const [{ writeBackup }, { checkBackup }] = await Promise.all([import("./backup"), import("./restore")]);
  const folder = backupFolder(settings);
  if (await mkdir(folder, { recursive: true, mode: 0o700 })) await giveToOwnerOf(settings.TIERHOOK_DATA_DIR, folder);
  for (const name of await readdir(folder)) {
    if (name.startsWith(prefix) && /\.(partial|unchecked)$/.test(name)) await rm(join(folder, name));
  }
  const earlier = (await listBackups(folder)).filter((backup) => backup.prefix === prefix);

  // Asked again after each part that is written, since nobody knows beforehand how well the rows compress.
  async function needRoom(): Promise<void> {
    const disk = await readDisk(folder);
    if (disk && disk.free < disk.low + 8 * MIB) throw new NoRoom(`Only ${formatBytes(disk.free)} are free.`);
  }
  await needRoom();
  const occasion = options.before ? `-before-${options.before.split("_")[0]}` : "";
  const file = join(folder, backupName(prefix, new Date(), occasion));
  const unchecked = `${file}.unchecked`;
  try {
    await writeBackup(settings, url, unchecked, async (table, bytes) => {
      await needRoom();
      options.onProgress?.(`Backing up ${table}: ${formatBytes(bytes)} read so far`);
    });
    const { size } = await stat(unchecked);
    const { key } = await checkBackup(unchecked, (bytes) =>
      options.onProgress?.(`Checking: ${formatBytes(bytes)} of ${formatBytes(size)}`),
    );
    await giveToOwnerOf(settings.TIERHOOK_DATA_DIR, unchecked);
    await renameDurably(unchecked, file);

    // A migration that fails at every start must not push the daily backups out with copies of one moment.
    const repeats = earlier.filter((backup) => occasion && backup.occasion === occasion);
    const surplus = earlier.filter((backup) => !repeats.includes(backup)).slice(settings.TIERHOOK_BACKUP_KEEP - 1);
    for (const backup of [...repeats, ...surplus]) await rm(backup.file, { force: true });
    const sharesDisk = !settings.DATABASE_URL && (await onSameDisk(folder, clusterDir(settings.TIERHOOK_DATA_DIR)));
    return { file, bytes: size, keyId: createKeyring(key).id, sharesDisk };
  } finally {
    await rm(unchecked, { force: true });
  }
}

function troubleOf(error: unknown): Trouble {
  const failed = (cause: string, next_step: string): Trouble => ({ state: "failed", cause, next_step });
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (error instanceof NoRoom || code === "ENOSPC") {
    return failed(
      "The backup was skipped, because it would nearly fill its disk.",
      "Free some space, or set TIERHOOK_BACKUP_DIR to a folder on another disk.",
    );
  }
  if (syscall) {
    return failed(
      `The backup could not be written to its folder (${code}).`,
      "Check that TIERHOOK_BACKUP_DIR is there, and that Tierhook's user may write to it.",
    );
  }
  if (error instanceof TierhookError && code === "invalid") {
    return failed("The backup was damaged when it was read back.", "Check the disk that holds the backups.");
  }
  return failed("The backup failed.", "Tierhook's log has the cause. It tries again each hour.");
}

export async function recordBackup(sql: Sql, outcome: BackupOutcome): Promise<void> {
  if (!outcome) return;
  if ("cause" in outcome) return noteTrouble(sql, "backup", outcome);
  await sql(
    `insert into last_backup (made_at, file, bytes, key_id, shares_disk) values (now(), $1, $2, $3, $4)
     on conflict (id) do update set made_at = now(), file = $1, bytes = $2, key_id = $3, shares_disk = $4`,
    [outcome.file, outcome.bytes, outcome.keyId, outcome.sharesDisk],
  );
  await noteTrouble(sql, "backup");
}
