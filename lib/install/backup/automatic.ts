import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Context, perContext } from "@/lib/base/context";
import { formatBytes } from "@/lib/base/counts";
import { SCHEMA, withClient } from "@/lib/base/db/connection";
import type { Sql } from "@/lib/base/db/sql";
import { MIB, readDisk } from "@/lib/base/disk";
import { TierhookError } from "@/lib/base/errors";
import { exists, giveToOwnerOf, renameDurably } from "@/lib/base/files";
import { createKeyring } from "@/lib/base/keyring";
import type { Logger } from "@/lib/base/log";
import type { Settings } from "@/lib/base/settings";
import { clusterDir } from "../postgres/data-dir";
import { noteTrouble, type Trouble } from "../troubles";
import { backupFolder, backupName, listBackups, makesBackups } from "./folder";

const HOUR_MS = 3_600_000;
const OVERDUE_HOURS = 6;
const LOOK_MS = 1000;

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
const SERIES_PREFIX = `(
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
  const { writeBackup, checkBackup } = await import("./archive");
  const { before, onProgress = () => {} } = options;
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
  const occasion = before ? `-before-${before.split("_")[0]}` : "";
  const file = join(folder, backupName(prefix, new Date(), occasion));
  const unchecked = `${file}.unchecked`;
  try {
    await writeBackup(settings, url, unchecked, (doing) => needRoom().then(() => onProgress(doing)));
    const { key } = await checkBackup(unchecked, onProgress);
    await giveToOwnerOf(settings.TIERHOOK_DATA_DIR, unchecked);
    await renameDurably(unchecked, file);

    // A migration that fails at every start must not push the daily backups out with copies of one moment.
    const repeats = earlier.filter((backup) => occasion && backup.occasion === occasion);
    const surplus = earlier.filter((backup) => !repeats.includes(backup)).slice(settings.TIERHOOK_BACKUP_KEEP - 1);
    for (const backup of [...repeats, ...surplus]) await rm(backup.file, { force: true });
    const { size, dev } = await stat(file);
    const sharesDisk = !settings.DATABASE_URL && dev === (await stat(clusterDir(settings.TIERHOOK_DATA_DIR))).dev;
    return { file, bytes: size, keyId: createKeyring(key).id, sharesDisk };
  } finally {
    await rm(unchecked, { force: true });
  }
}

const failed = (cause: string, next_step: string): Trouble => ({ state: "failed", cause, next_step });

const NO_ANSWER = failed("The folder of the backups does not answer.", "Check its disk or share.");
const OVERDUE = failed(
  `The backup is overdue: it has not finished in ${OVERDUE_HOURS} hours.`,
  "Check that the disk that holds the backups answers, and restart Tierhook.",
);

function troubleOf(error: unknown): Trouble {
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
    `insert into last_backup (made_at, file, bytes, key_id, shares_disk) values (now(), :file, :bytes, :key, :shares)
     on conflict (id) do update set made_at = now(), file = :file, bytes = :bytes, key_id = :key, shares_disk = :shares`,
    { file: outcome.file, bytes: outcome.bytes, key: outcome.keyId, shares: outcome.sharesDisk },
  );
  await noteTrouble(sql, "backup");
}

interface Backing {
  /** How far the backup that this process is making has come. */
  doing: string | null;
  /** By `performance.now()`: when the last try began, and since when one has been due. */
  triedAt?: number;
  dueSince?: number;
  /** When it last found that a backup had been deleted. */
  lostAt?: number;
  /** The look for the last backup's file that is under way. */
  look?: { since: number; done: Promise<void> };
}

export const backingOf = perContext((): Backing => ({ doing: null }));

/** Starts the day's backup if it is due. It does not wait for it, and so notices one that hangs. Gives the ms to the next look. */
export async function tendBackups(ctx: Context): Promise<number> {
  const backing = backingOf(ctx);
  if (!makesBackups(ctx.settings)) {
    await noteTrouble(ctx.db.sql, "backup");
    return 24 * HOUR_MS;
  }
  await checkLastBackup(ctx);
  const now = performance.now();
  if (backing.look && now - backing.look.since > 60_000) await noteTrouble(ctx.db.sql, "backup", NO_ANSWER);
  backing.dueSince = (await isDue(ctx)) ? (backing.dueSince ?? now) : undefined;
  if (backing.dueSince === undefined) return 60_000;
  if (now - (backing.triedAt ?? -HOUR_MS) >= HOUR_MS) void backUp(ctx);
  const [known] = await ctx.db.sql("select from troubles where subject = 'backup' and state = 'failed'");
  if (!known && now - backing.dueSince > OVERDUE_HOURS * HOUR_MS) await noteTrouble(ctx.db.sql, "backup", OVERDUE);
  return 60_000;
}

/**
 * Forgets the last backup if its file is gone, which makes another due. A share that hangs holds one of Node's four
 * threads for each call, so there is one look at a time, and nobody waits long for it.
 */
export async function checkLastBackup(ctx: Context): Promise<void> {
  const backing = backingOf(ctx);
  backing.look ??= { since: performance.now(), done: forgetIfGone(ctx).finally(() => delete backing.look) };
  if (performance.now() - backing.look.since < LOOK_MS)
    await Promise.race([backing.look.done, sleep(LOOK_MS, null, { ref: false })]);
}

async function forgetIfGone(ctx: Context): Promise<void> {
  const [last] = await ctx.db.sql<{ file: string }>("select file from last_backup");
  if (!last || (await exists(last.file).catch(() => false))) return;
  await ctx.db.sql("delete from last_backup where file = :file", last);
  // The next is made at once, but not each minute for a script that keeps taking them away.
  const backing = backingOf(ctx);
  const now = performance.now();
  if (now - (backing.lostAt ?? -HOUR_MS) >= HOUR_MS) Object.assign(backing, { lostAt: now, triedAt: undefined });
}

/** After a failure too, and when the last one was made before a restore, for another folder or under another key. */
async function isDue({ db, settings, keyring }: Context): Promise<boolean> {
  const current = await db.sql(
    `select from last_backup
     where made_at between now() - interval '1 day' and now() and key_id = :key
       and starts_with(file, :folder || ${SERIES_PREFIX})
       and not exists (select from troubles where subject = 'backup' and state = 'failed')`,
    { folder: join(backupFolder(settings), "/"), key: keyring.id },
  );
  return current.length === 0;
}

/** Makes a backup now, unless this process is making one. It never fails: what goes wrong needs attention. */
export async function backUp(ctx: Context): Promise<void> {
  const backing = backingOf(ctx);
  if (backing.doing) return;
  Object.assign(backing, { doing: "Starting", triedAt: performance.now() });
  try {
    const onProgress = (doing: string): void => void Object.assign(backing, { doing });
    await recordBackup(ctx.db.sql, await makeBackup(ctx.settings, ctx.db.url, ctx.log, { onProgress }));
  } catch (err) {
    ctx.log.warn({ err }, "the backup waits for the database");
    backing.triedAt = undefined;
  } finally {
    backing.doing = null;
  }
}
