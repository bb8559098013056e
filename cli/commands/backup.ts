import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { countDeliveries, formatBytes, plural } from "@/lib/base/counts";
import { TierhookError } from "@/lib/base/errors";
import { createKeyring } from "@/lib/base/keyring";
import type { Settings } from "@/lib/base/settings";
import type { RowCounts } from "@/lib/install/backup/archive";
import { checkKey, readKey } from "@/lib/install/key-file";
import { withDatabase } from "@/lib/install/postgres/start";
import type { AnswerOf } from "@/server/api/client/calls";
import { api } from "../api";
import { loadSettings } from "../environment";
import { localTime, type OutputOptions, percent, say, sayTable, show, showText, withProgress } from "../output";
import { command, group } from "./command";

const DATA = { events: "Events", deliveries: "Deliveries", audit_log: "Audit log", other: "Everything else" };

export const storage = command("storage", "show the last backup, and what the data takes on disk");
storage.action(async (options) => {
  const storage = await api.call("GET /api/storage");
  show(options, storage, () => sayStorage(storage));
});

export const backup = command(
  "backup [file]",
  "write the database and its key to a file, or to the folder of daily backups",
).action((path, options) => (path === undefined ? backUpOnServer(options) : backUpHere(path, options)));

export const restore = command("restore <file>", "fill an empty data directory or database from a backup")
  .option("--replace", "move the private cluster that is there aside")
  .action(restoreHere);

export const key = group("key", "the key that seals the secrets", [
  command("rotate", "seal everything under a new key, while Tierhook is stopped").action(rotate),
]);

function sayStorage({
  backups: { folder, keep, last, problem, progress },
  bytes,
  disk,
}: AnswerOf<"GET /api/storage">): void {
  say(folder ? `A backup is made each day, and the last ${keep} are kept in ${folder}.` : "Automatic backups are off.");
  if (last) say(`The last was made at ${localTime(last.at)}: ${last.file} (${formatBytes(last.bytes)}).`);
  if (last?.shares_disk) say("It is on the same disk as the data. Set TIERHOOK_BACKUP_DIR to a folder on another.");
  if (problem) say(`${problem.cause} ${problem.next_step}`);
  if (progress) say(`One is being made. ${progress}`);
  say("");
  const sizes = Object.entries(DATA).map(([part, label]) => [label, formatBytes(bytes[part as keyof typeof DATA])]);
  sayTable(["DATA", "ON DISK"], sizes);
  if (disk) say("", `${formatBytes(disk.free_bytes)} of ${formatBytes(disk.total_bytes)} are free.`);
}

/** Has the server make a backup like the daily one, and waits for it. */
async function backUpOnServer(options: OutputOptions): Promise<void> {
  const before = (await api.call("GET /api/storage")).backups.last;
  let { backups } = await api.call("POST /api/backups", { body: {} });
  await withProgress(async (report) => {
    while (backups.progress) {
      report(backups.progress);
      await sleep(200);
      ({ backups } = await api.call("GET /api/storage"));
    }
  });
  const { last, problem } = backups;
  if (problem) throw new TierhookError("conflict", `${problem.cause} ${problem.next_step}`);
  if (!last || last.file === before?.file) {
    throw new TierhookError("conflict", "Another web process is making a backup. `tierhook storage` will show it.");
  }
  showText(options, last, `The server wrote and checked ${last.file} (${formatBytes(last.bytes)}).`);
}

async function backUpHere(path: string, options: OutputOptions): Promise<void> {
  const settings = localSettings();
  const file = resolve(path);
  const { writeBackup } = await import("@/lib/install/backup/archive");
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
  showText(
    options,
    { file, bytes, rows },
    `Wrote ${file} (${formatBytes(bytes)}): ${contents(rows)}.`,
    "It holds the key to your secrets. Keep it private.",
  );
}

async function restoreHere(path: string, options: OutputOptions & { replace?: boolean }): Promise<void> {
  const settings = localSettings();
  const file = resolve(path);
  const { checkBackup } = await import("@/lib/install/backup/archive");
  const { restoreBackup, restoreCluster } = await import("@/lib/install/backup/restore");
  const { ownCommand } = await import("@/lib/install/backup/coming-back");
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
  showText(
    options,
    result,
    `Restored the backup of ${localTime(result.created_at)}: ${contents(result.rows)}.`,
    ...(result.old_cluster ? [`The cluster that was here is now ${result.old_cluster}, unchanged.`] : []),
    `Start it as you usually do, or with: ${ownCommand(settings, "serve")}`,
  );
}

async function rotate(options: OutputOptions): Promise<void> {
  const settings = localSettings();
  const { rotateKey } = await import("@/lib/install/rotate-key");
  const key_id = await withProgress((report) =>
    withDatabase(settings, (url) => rotateKey(settings, url, (table) => report(`Sealing ${table}`))),
  );
  showText(
    options,
    { key_id },
    `Everything is sealed under the key with the id ${key_id}. Everyone has to sign in again.`,
    settings.TIERHOOK_SECRET_KEY
      ? "Now set TIERHOOK_SECRET_KEY to the new key, for every Tierhook process."
      : `It is in ${join(settings.TIERHOOK_DATA_DIR, "secret.key")}. Workers on other machines need it too.`,
    "Earlier backups still hold the old key, and the secrets that it opens.",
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
