import { join } from "node:path";
import { type Context, perContext } from "@/lib/base/context";
import { noteTrouble } from "../troubles";
import { makeBackup, recordBackup, SERIES_PREFIX } from "./automatic";
import { backupFolder, makesBackups } from "./folder";

const HOUR_MS = 3_600_000;
const OVERDUE_HOURS = 6;

interface Backing {
  /** How far the backup that this process is making has come. */
  doing: string | null;
  /** By `performance.now()`: when the last try began, and since when one has been due. */
  triedAt?: number;
  dueSince?: number;
}

export const backingOf = perContext((): Backing => ({ doing: null }));

/** Starts the day's backup if it is due. It does not wait for it, and so notices one that hangs. Gives the ms to the next look. */
export async function tendBackups(ctx: Context): Promise<number> {
  const backing = backingOf(ctx);
  if (!makesBackups(ctx.settings)) {
    await noteTrouble(ctx.db.sql, "backup");
    return 24 * HOUR_MS;
  }
  const now = performance.now();
  backing.dueSince = (await isDue(ctx)) ? (backing.dueSince ?? now) : undefined;
  if (backing.dueSince === undefined) return 60_000;
  if (now - (backing.triedAt ?? -HOUR_MS) >= HOUR_MS) void backUp(ctx);
  const [known] = await ctx.db.sql("select from troubles where subject = 'backup' and state = 'failed'");
  if (!known && now - backing.dueSince > OVERDUE_HOURS * HOUR_MS) {
    await noteTrouble(ctx.db.sql, "backup", {
      state: "failed",
      cause: `The backup is overdue: it has not finished in ${OVERDUE_HOURS} hours.`,
      next_step: "Check that the disk that holds the backups answers, and restart Tierhook.",
    });
  }
  return 60_000;
}

/** After a failure too, and when the last one was made before a restore, for another folder or under another key. */
async function isDue({ db, settings, keyring }: Context): Promise<boolean> {
  const current = await db.sql(
    `select from last_backup
     where made_at between now() - interval '1 day' and now() and key_id = $2 and starts_with(file, $1 || ${SERIES_PREFIX})
       and not exists (select from troubles where subject = 'backup' and state = 'failed')`,
    [join(backupFolder(settings), "/"), keyring.id],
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
