import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { countDeliveries, formatBytes, plural } from "@/lib/base/counts";
import { TierhookError } from "@/lib/base/errors";
import { createKeyring } from "@/lib/base/keyring";
import type { Settings } from "@/lib/base/settings";
import type { RowCounts } from "@/lib/install/backup/archive";
import { checkKey, readKey } from "@/lib/install/key-file";
import { loadSettings } from "../environment";
import { withDatabase } from "../local-database";
import { localTime, type OutputOptions, percent, say, show, withProgress } from "../output";
import { command } from "./options";
import { addStorageCommand, backUpOnServer } from "./storage";

export function addBackupCommands(program: Command): void {
  addStorageCommand(program);
  command(
    program,
    "backup [file]",
    "write the database and its key to a file, or to the folder of daily backups",
  ).action((path: string | undefined, options: OutputOptions) =>
    path === undefined ? backUpOnServer(options) : backup(path, options),
  );
  command(program, "restore <file>", "fill an empty data directory or database from a backup")
    .option("--replace", "move the private cluster that is there aside")
    .action(restore);
  const key = program.command("key").description("the key that seals the secrets");
  command(key, "rotate", "seal everything under a new key, while Tierhook is stopped").action(rotate);
}

async function backup(path: string, options: OutputOptions): Promise<void> {
  const settings = localSettings();
  const file = resolve(path);
  const { writeBackup } = await import("@/lib/install/backup/backup");
  // Stopping this way removes the part that was written, which holds the key.
  const interrupted = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.once(name, () => interrupted.abort(new Error("Interrupted. No backup was written.")));
  }
  const rows = await withProgress((report) =>
    withDatabase(settings, (url) =>
      writeBackup(settings, url, file, (table, bytes) => {
        interrupted.signal.throwIfAborted();
        report(`Backing up ${table}: ${formatBytes(bytes)} read so far`);
      }),
    ),
  );
  const bytes = (await stat(file)).size;
  show(options, { file, bytes, rows }, () =>
    say(
      `Wrote ${file} (${formatBytes(bytes)}): ${contents(rows)}.`,
      "It holds the key to your secrets. Keep it private.",
    ),
  );
}

async function restore(path: string, options: OutputOptions & { replace?: boolean }): Promise<void> {
  const settings = localSettings();
  const file = resolve(path);
  const { checkBackup, restoreBackup } = await import("@/lib/install/backup/restore");
  const { ownCommand } = await import("@/lib/install/backup/coming-back");
  const { restoreCluster } = await import("@/lib/install/backup/restore-cluster");
  const { size } = await stat(file);
  const result = await withProgress(async (report) => {
    const progress = (doing: string) => (bytes: number) => report(`${doing}: ${percent(bytes, size)}`);
    const found = await checkBackup(file, progress("Checking"));
    const fill = (url: string): Promise<RowCounts> => restoreBackup(settings, url, found, progress("Restoring"));
    // Said now, because a key that does not fit would otherwise be found only after the old cluster has moved.
    if (settings.TIERHOOK_SECRET_KEY) checkKey(settings, await readKey(settings), createKeyring(found.key).id);
    const done = settings.DATABASE_URL
      ? { rows: await fill(settings.DATABASE_URL), old_cluster: null }
      : await restoreCluster(settings, file, Boolean(options.replace), fill);
    return { file, created_at: found.manifest.created_at, ...done };
  });
  show(options, result, () =>
    say(
      `Restored the backup of ${localTime(result.created_at)}: ${contents(result.rows)}.`,
      ...(result.old_cluster ? [`The cluster that was here is now ${result.old_cluster}, unchanged.`] : []),
      `Start it as you usually do, or with: ${ownCommand(settings, "serve")}`,
    ),
  );
}

async function rotate(options: OutputOptions): Promise<void> {
  const settings = localSettings();
  const { rotateKey } = await import("@/lib/install/rotate-key");
  const key_id = await withProgress((report) =>
    withDatabase(settings, (url) => rotateKey(settings, url, (table) => report(`Sealing ${table}`))),
  );
  show(options, { key_id }, () =>
    say(
      `Everything is sealed under the key with the id ${key_id}. Everyone has to sign in again.`,
      settings.TIERHOOK_SECRET_KEY
        ? "Now set TIERHOOK_SECRET_KEY to the new key, for every Tierhook process."
        : `It is in ${join(settings.TIERHOOK_DATA_DIR, "secret.key")}. Workers on other machines need it too.`,
      "Earlier backups still hold the old key, and the secrets that it opens.",
    ),
  );
}

/** With TIERHOOK_URL set, the user would take these commands to act on that server. */
function localSettings(): Settings {
  const settings = loadSettings();
  if (!settings.TIERHOOK_URL) return settings;
  throw new TierhookError("invalid", "This works on the database itself. Run it on the server, without TIERHOOK_URL.");
}

function contents({ events = 0, waiting_deliveries = 0, finished_deliveries = 0 }: RowCounts): string {
  return `${plural(events, "event")} and ${countDeliveries(waiting_deliveries + finished_deliveries)}`;
}
