import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { countDeliveries, plural } from "@/lib/base/counts";
import { TierhookError } from "@/lib/base/errors";
import type { Settings } from "@/lib/base/settings";
import type { RowCounts } from "@/lib/install/backup/archive";
import { loadSettings } from "../environment";
import { withDatabase } from "../local-database";
import { localTime, type OutputOptions, say, show } from "../output";
import { percent, sizeOf, withProgress } from "../progress";
import { command } from "./options";

export function addBackupCommands(program: Command): void {
  command(program, "backup <file>", "write the database and its key to one file, also while running").action(backup);
  command(program, "restore <file>", "fill an empty data directory or database from a backup").action(restore);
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
      writeBackup(settings, url, file, {
        onProgress: (table, bytes) => report(`Backing up ${table}: ${sizeOf(bytes)} read so far`),
        signal: interrupted.signal,
      }),
    ),
  );
  const bytes = statSync(file).size;
  show(options, { file, bytes, rows }, () =>
    say(`Wrote ${file} (${sizeOf(bytes)}): ${contents(rows)}.`, "It holds the key to your secrets. Keep it private."),
  );
}

async function restore(path: string, options: OutputOptions): Promise<void> {
  const settings = localSettings();
  const file = resolve(path);
  const { checkBackup, restoreBackup } = await import("@/lib/install/backup/restore");
  const { size } = statSync(file);
  const result = await withProgress(async (report) => {
    const progress = (doing: string) => (bytes: number) => report(`${doing}: ${percent(bytes, size)}`);
    const found = await checkBackup(file, progress("Checking"));
    const fill = (url: string): Promise<RowCounts> => restoreBackup(settings, url, found, progress("Restoring"));
    return { file, created_at: found.manifest.created_at, rows: await withDatabase(settings, fill, { create: true }) };
  });
  show(options, result, () =>
    say(
      `Restored the backup of ${localTime(result.created_at)}: ${contents(result.rows)}.`,
      "Start it with `tierhook serve`.",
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
