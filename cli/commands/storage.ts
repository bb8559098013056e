import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { formatBytes } from "@/lib/base/counts";
import { TierhookError } from "@/lib/base/errors";
import type { Storage } from "@/lib/install/storage";
import { connect } from "../api";
import { localTime, type OutputOptions, say, sayTable, show, withProgress } from "../output";
import { command } from "./options";

export function addStorageCommand(program: Command): void {
  command(program, "storage", "show the last backup, and what the data takes on disk").action(
    async (options: OutputOptions) => {
      const storage = await (await connect()).call("GET /api/storage");
      show(options, storage, () => sayStorage(storage));
    },
  );
}

/** Has the server make a backup like the daily one, and waits for it. */
export async function backUpOnServer(options: OutputOptions): Promise<void> {
  const api = await connect();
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
  show(options, last, () => say(`The server wrote and checked ${last.file} (${formatBytes(last.bytes)}).`));
}

function sayStorage({ backups: { folder, keep, last, problem, progress }, bytes, disk }: Storage): void {
  say(folder ? `A backup is made each day, and the last ${keep} are kept in ${folder}.` : "Automatic backups are off.");
  if (last) say(`The last was made at ${localTime(last.at)}: ${last.file} (${formatBytes(last.bytes)}).`);
  if (last?.shares_disk) say("It is on the same disk as the data. Set TIERHOOK_BACKUP_DIR to a folder on another.");
  if (problem) say(`${problem.cause} ${problem.next_step}`);
  if (progress) say(`One is being made. ${progress}`);
  say("");
  sayTable(
    ["DATA", "ON DISK"],
    [
      ["Events", formatBytes(bytes.events)],
      ["Deliveries", formatBytes(bytes.deliveries)],
      ["Audit log", formatBytes(bytes.audit_log)],
      ["Everything else", formatBytes(bytes.other)],
    ],
  );
  if (disk) say("", `${formatBytes(disk.free_bytes)} of ${formatBytes(disk.total_bytes)} are free.`);
}
