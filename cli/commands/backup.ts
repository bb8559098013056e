import { setTimeout as sleep } from "node:timers/promises";
import { formatBytes } from "@/lib/base/counts";
import { TierhookError } from "@/lib/base/errors";
import type { AnswerOf } from "@/server/api/client/calls";
import { api } from "../api";
import { localTime, type OutputOptions, say, sayTable, show, showText, withProgress } from "../output";
import { command, group } from "./command";

const onDatabase = () => import("../on-database");

const DATA = { events: "Events", deliveries: "Deliveries", audit_log: "Audit log", other: "Everything else" };

export const storage = command("storage", "show the last backup, and what the data takes on disk");
storage.action(async (options) => {
  const storage = await api.call("GET /api/storage");
  show(options, storage, () => sayStorage(storage));
});

export const backup = command(
  "backup [file]",
  "write the database and its key to a file, or to the folder of daily backups",
).action(async (path, options) =>
  path === undefined ? backUpOnServer(options) : (await onDatabase()).backUp(path, options),
);

export const restore = command("restore <file>", "fill an empty data directory or database from a backup")
  .option("--replace", "move the private cluster that is there aside")
  .action(async (path, options) => (await onDatabase()).restore(path, options));

export const key = group("key", "the key that seals the secrets", [
  command("rotate", "seal everything under a new key, while Tierhook is stopped").action(async (options) =>
    (await onDatabase()).rotate(options),
  ),
]);

function sayStorage({ backups, bytes, disk }: AnswerOf<"GET /api/storage">): void {
  const { folder, keep, last, problem, progress } = backups;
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
