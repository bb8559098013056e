import { existsSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { formatDuration } from "@/lib/base/counts";
import { TierhookError } from "@/lib/base/errors";
import type { Settings } from "@/lib/base/settings";
import { shellQuote } from "@/lib/base/shell-quote";
import { renameDurably, writeDurably } from "@/lib/base/write-durably";
import { clusterDir, hasCluster } from "../postgres/data-dir";
import { lacksItsServer, whyNoServer } from "../postgres/programs";
import { backupFolder, listBackups } from "./folder";

/** There while a restore fills a cluster that it made. Without it, one that was cut off would start as if new. */
const markerOf = (dataDir: string): string => join(dataDir, "restoring");

/** Stops a start that would hide a loss behind an empty installation, and names the way back. */
export function checkNothingIsLost(settings: Settings): void {
  const dataDir = settings.TIERHOOK_DATA_DIR;
  if (existsSync(markerOf(dataDir))) {
    throw new TierhookError(
      "cannot_start",
      `A restore into ${dataDir} did not finish. Run \`tierhook restore\` again, or empty that folder to start afresh.`,
    );
  }
  const folder = backupFolder(settings);
  const lacking = hasCluster(dataDir) && lacksItsServer(dataDir, settings.TIERHOOK_PG_BIN);
  if (hasCluster(dataDir) && !lacking) return;
  const backups = listBackups(folder);
  const newest = backups.filter((one) => one === backups.find(({ installation }) => installation === one.installation));
  if (newest.length === 0) return;
  const ways = newest.flatMap(({ file, madeAt }) => [
    `  tierhook restore ${shellQuote(file)}`,
    `That loses what came in or was changed after ${new Date(madeAt).toLocaleString("sv")}, ` +
      `${formatDuration(Math.max(Date.now() - Date.parse(madeAt), 0) / 1000)} ago.`,
  ]);
  const lines = lacking
    ? [
        `${whyNoServer(dataDir, settings.TIERHOOK_PG_BIN)} That loses nothing.`,
        "Or go back to the last backup:",
        ...ways,
      ]
    : [
        `There is no database in ${dataDir}, but there are backups. To bring back the last one:`,
        ...ways,
        `To start afresh instead, move ${folder} away or set TIERHOOK_BACKUP_DIR to another folder.`,
      ];
  throw new TierhookError("cannot_start", lines.join("\n"));
}

/**
 * Readies the data directory for a restore, under its lock. A cluster that cannot be run is moved aside as it is,
 * and its new place is given.
 */
export async function beginRestore({ TIERHOOK_DATA_DIR: dataDir, TIERHOOK_PG_BIN }: Settings): Promise<string | null> {
  const cluster = clusterDir(dataDir);
  const isWhole = hasCluster(dataDir) && !existsSync(markerOf(dataDir));
  if (isWhole && !lacksItsServer(dataDir, TIERHOOK_PG_BIN)) return null;
  await writeDurably(markerOf(dataDir), "");
  if (!existsSync(cluster) || readdirSync(cluster).length === 0) return null;
  const aside = `${cluster}.old-${new Date().toISOString().replaceAll(":", "")}`;
  await renameDurably(cluster, aside);
  return aside;
}

export async function endRestore({ TIERHOOK_DATA_DIR }: Settings): Promise<void> {
  await rm(markerOf(TIERHOOK_DATA_DIR), { force: true });
}
