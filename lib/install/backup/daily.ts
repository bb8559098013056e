import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Context, perContext } from "@/lib/base/context";
import { exists } from "@/lib/base/files";
import { noteTrouble } from "../troubles";
import { makeBackup, recordBackup, SERIES_PREFIX } from "./automatic";
import { backupFolder, makesBackups } from "./folder";

const HOUR_MS = 3_600_000;
const OVERDUE_HOURS = 6;
const LOOK_MS = 1000;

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
  if (backing.look && now - backing.look.since > 60_000) {
    const cause = "The folder of the backups does not answer.";
    await noteTrouble(ctx.db.sql, "backup", { state: "failed", cause, next_step: "Check its disk or share." });
  }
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
  await ctx.db.sql("delete from last_backup where file = $1", [last.file]);
  // The next is made at once, but not each minute for a script that keeps taking them away.
  const backing = backingOf(ctx);
  const now = performance.now();
  if (now - (backing.lostAt ?? -HOUR_MS) >= HOUR_MS) Object.assign(backing, { lostAt: now, triedAt: undefined });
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
