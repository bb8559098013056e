// What commands do on the database itself, whether or not a server runs. Only they load this file, and its drivers.
import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { resetPassword, type User } from "@/lib/access/users";
import { countDeliveries, formatBytes, plural } from "@/lib/base/counts";
import { TierhookError } from "@/lib/base/errors";
import { createKeyring } from "@/lib/base/keyring";
import { createLogger } from "@/lib/base/log";
import type { Settings } from "@/lib/base/settings";
import { checkBackup, type RowCounts, writeBackup } from "@/lib/install/backup/archive";
import { ownCommand } from "@/lib/install/backup/coming-back";
import { restoreBackup, restoreCluster } from "@/lib/install/backup/restore";
import { checkKey, readKey } from "@/lib/install/key-file";
import { withDatabase } from "@/lib/install/postgres/start";
import { rotateKey } from "@/lib/install/rotate-key";
import { loadSettings } from "./environment";
import { localTime, type OutputOptions, showText, withProgress } from "./output";
import { openContext } from "./processes/open-context";

export async function backUp(path: string, options: OutputOptions): Promise<void> {
  const settings = localSettings();
  const file = resolve(path);
  // Stopping this way removes the part that was written, which holds the key.
  const interrupted = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.once(name, () => interrupted.abort(new Error("Interrupted. No backup was written.")));
  }
  const rows = await withProgress((report) =>
    withDatabase(settings, (url) =>
      writeBackup(settings, url, file, (doing) => {
        interrupted.signal.throwIfAborted();
        report(doing);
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

export async function restore(path: string, options: OutputOptions & { replace?: boolean }): Promise<void> {
  const settings = localSettings();
  const file = resolve(path);
  const result = await withProgress(async (report) => {
    const found = await checkBackup(file, report);
    const fill = (url: string): Promise<RowCounts> => restoreBackup(settings, url, found, report);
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

export async function rotate(options: OutputOptions): Promise<void> {
  const settings = localSettings();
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

export function resetInDatabase(settings: Settings, email: string, password: string): Promise<User> {
  return withDatabase(settings, async () => {
    const ctx = await openContext(settings, createLogger("silent", "cli"));
    return resetPassword(ctx, email, password).finally(() => ctx.db.close());
  });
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
