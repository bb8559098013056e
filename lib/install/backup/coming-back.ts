// A start never hides a loss behind an empty installation. It stops, and prints the command that is the way back.
import { basename, join } from "node:path";
import { formatDuration } from "@/lib/base/counts";
import { shellQuote } from "@/lib/base/encoding";
import { cannotStart, TierhookError } from "@/lib/base/errors";
import { readIfThere } from "@/lib/base/files";
import type { Settings } from "@/lib/base/settings";
import { hasCluster } from "../postgres/data-dir";
import { backupFolder, listBackups } from "./folder";

/** While a restore fills the private cluster, this file names the backup. */
export const markerOf = (dataDir: string): string => join(dataDir, "restoring");

/** A command as it can be typed in any folder, also where `tierhook` is not installed, as in a checkout. */
export function ownCommand(settings: Settings, words: string): string {
  const variables = (["TIERHOOK_DATA_DIR", "TIERHOOK_PG_BIN"] as const).flatMap((name) =>
    settings[name] ? `${name}=${shellQuote(settings[name])}` : [],
  );
  const script = process.argv[1] ?? "";
  // npx has the command on its own PATH only.
  const isInstalled = basename(script) === "tierhook" && !process.env.npm_command;
  const program = isInstalled ? "tierhook" : `${shellQuote(process.execPath)} ${shellQuote(script)}`;
  return [...variables, program, words].join(" ");
}

export function restoreCommand(settings: Settings, file: string, replace = false): string {
  return ownCommand(settings, `restore ${shellQuote(file)}${replace && !settings.DATABASE_URL ? " --replace" : ""}`);
}

export function inTheWay(settings: Settings, file: string): TierhookError {
  const advice = settings.DATABASE_URL
    ? "Set DATABASE_URL to an empty database."
    : `To move it aside and restore, stop Tierhook and run:\n  ${restoreCommand(settings, file, true)}`;
  return new TierhookError("conflict", `There is already an installation here, and it was left alone. ${advice}`);
}

export function unfinished(settings: Settings, file: string): TierhookError {
  const afresh = settings.DATABASE_URL ? "drop the schema tierhook" : "set TIERHOOK_DATA_DIR to an empty folder";
  return cannotStart(
    `A restore did not finish. Run it again${settings.DATABASE_URL ? ", with the same DATABASE_URL" : ""}:\n  ${restoreCommand(settings, file)}\nTo start afresh instead, ${afresh}.`,
  );
}

/** For the private cluster, before it is started or made. */
export async function checkNothingIsLost(settings: Settings): Promise<void> {
  const dataDir = settings.TIERHOOK_DATA_DIR;
  const restoring = await readIfThere(markerOf(dataDir));
  if (restoring !== undefined) throw unfinished(settings, restoring);
  const ways = (await hasCluster(dataDir)) ? [] : await waysBack(settings);
  if (ways.length === 0) return;
  const lines = [
    `There is no database in ${dataDir}, but there are backups. To bring back the last one:`,
    ...ways,
    `To start afresh instead, move ${backupFolder(settings)} away or set TIERHOOK_BACKUP_DIR to another folder.`,
  ];
  throw cannotStart(lines.join("\n"));
}

/** Adds to the reason why the private cluster does not run what can be done about it. */
export async function withWayBack(settings: Settings, { message }: Error): Promise<TierhookError> {
  const ways = await waysBack(settings).catch(() => []);
  const advice =
    ways.length > 0
      ? ["go back to the last backup:", ...ways]
      : [
          `name a backup after this command (${backupFolder(settings)} has none):`,
          `  ${ownCommand(settings, "restore")}`,
        ];
  return cannotStart(`${message}\nIf you cannot mend that, ${advice.join("\n")}`);
}

/** For the newest backup of each installation in the folder: its command, and what that loses. */
async function waysBack(settings: Settings): Promise<string[]> {
  const backups = await listBackups(backupFolder(settings));
  const newest = backups.filter((one) => one === backups.find(({ installation }) => installation === one.installation));
  return newest.flatMap(({ file, madeAt }) => [
    `  ${restoreCommand(settings, file)}`,
    `That loses what came in or was changed after ${new Date(madeAt).toLocaleString("sv")}, ` +
      `${formatDuration(Math.max(Date.now() - Date.parse(madeAt), 0) / 1000)} ago.`,
  ]);
}
