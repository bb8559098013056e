import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { exists } from "@/lib/base/files";
import type { Settings } from "@/lib/base/settings";

/*
 * An automatic backup is named tierhook-<installation>-<series>-<time>[-before-<migration>].tar.gz. A restored copy
 * begins a new series, so it never deletes the backups that it came from, nor those of an original that still runs.
 */
const NAME = /^tierhook-([0-9a-f]{8})-([0-9a-f]{6})-(\d{4}-\d\d-\d\dT\d\d)(\d\d)(\d\d\.\d{3}Z)(-before-\d+)?\.tar\.gz$/;

interface StoredBackup {
  file: string;
  installation: string;
  /** What the names of one series begin with. */
  prefix: string;
  madeAt: string;
  /** Such as `-before-0013`, or empty. */
  occasion: string;
}

export function backupFolder({ TIERHOOK_BACKUP_DIR, TIERHOOK_DATA_DIR }: Settings): string {
  return TIERHOOK_BACKUP_DIR ?? join(TIERHOOK_DATA_DIR, "backups");
}

export function makesBackups({ TIERHOOK_BACKUP_KEEP, TIERHOOK_BACKUP_DIR, DATABASE_URL }: Settings): boolean {
  return TIERHOOK_BACKUP_KEEP > 0 && Boolean(TIERHOOK_BACKUP_DIR || !DATABASE_URL);
}

export function backupName(prefix: string, now: Date, occasion: string): string {
  return `${prefix}${now.toISOString().replaceAll(":", "")}${occasion}.tar.gz`;
}

/** Of every installation, the newest first. */
export async function listBackups(folder: string): Promise<StoredBackup[]> {
  return ((await exists(folder)) ? await readdir(folder) : [])
    .flatMap((name) => {
      const [, installation, series, hour, minute, second, occasion = ""] = NAME.exec(name) ?? [];
      if (!installation) return [];
      const prefix = `tierhook-${installation}-${series}-`;
      return [{ file: join(folder, name), installation, prefix, madeAt: `${hour}:${minute}:${second}`, occasion }];
    })
    .sort((a, b) => b.madeAt.localeCompare(a.madeAt));
}
