import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import files from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { openContext } from "@/cli/processes/open-context";
import { withClient } from "@/lib/base/db/connection";
import { createKeyring } from "@/lib/base/keyring";
import { createLogger } from "@/lib/base/log";
import { readSettings } from "@/lib/base/settings";
import { checkBackup } from "@/lib/install/backup/archive";
import { backingOf, makeBackup, tendBackups } from "@/lib/install/backup/automatic";
import { listBackups } from "@/lib/install/backup/folder";
import { unlockDatabase } from "@/lib/install/key-file";
import { startApp } from "@/tests/support/app";
import { createDatabase } from "@/tests/support/database";
import { startReceiver } from "@/tests/support/start-receiver";
import { tempDir } from "@/tests/support/temp-dir";
import { startTestWorker } from "@/tests/support/worker";

async function start(env = {}) {
  const key = randomBytes(32);
  const DATABASE_URL = await createDatabase(inject("clusterUrl"));
  const settings = { DATABASE_URL, TIERHOOK_SECRET_KEY: key.toString("base64"), TIERHOOK_LOG_LEVEL: "silent" };
  const app = await startApp({ ...settings, TIERHOOK_BACKUP_DIR: tempDir(), ...env }, createKeyring(key));
  await withClient(DATABASE_URL, (client) => unlockDatabase(client, app.ctx.settings));
  return {
    ...app,
    files: () => readdirSync(app.ctx.settings.TIERHOOK_BACKUP_DIR).sort(),
    status: () => app.ok("GET", "/api/status"),
    /** The minute's look at whether one is due, an hour after the last try. */
    async tend() {
      backingOf(app.ctx).triedAt = undefined;
      await tendBackups(app.ctx);
      await expect.poll(() => backingOf(app.ctx).doing).toBe(null);
    },
  };
}

test("one is made each day, and only an installation's own oldest is deleted", async () => {
  const shared = { TIERHOOK_BACKUP_DIR: tempDir(), TIERHOOK_BACKUP_KEEP: "2" };
  const [app, other] = [await start(shared), await start(shared)];
  await other.tend();
  writeFileSync(join(shared.TIERHOOK_BACKUP_DIR, "mine.tar.gz"), "");
  const others = app.files();
  expect((await app.status()).last_backup_at).toBe(null);

  const made = [];
  for (let day = 0; day < 3; day++) {
    await app.sql("update last_backup set made_at = made_at - interval '25 hours'");
    await app.tend();
    await app.tend();
    made.push((await app.ok("GET", "/api/storage")).backups.last.file.split("/").at(-1));
  }
  expect(app.files()).toEqual([...others, made[1], made[2]].sort());
  expect((await app.status()).last_backup_at).toEqual(expect.any(String));
  expect(await app.ok("GET", "/metrics")).toMatch(/^tierhook_last_backup_timestamp_seconds \d{10}/m);
});

test("with DATABASE_URL none is made until the folder is set, nor with none to keep", async () => {
  for (const env of [{ TIERHOOK_BACKUP_DIR: "", TIERHOOK_DATA_DIR: tempDir() }, { TIERHOOK_BACKUP_KEEP: "0" }]) {
    const app = await start(env);
    await app.tend();
    expect((await app.ok("GET", "/api/storage")).backups).toMatchObject({ folder: null, last: null });
    expect((await app.call("POST", "/api/backups")).status).toBe(409);
  }
});

test("one that fails needs attention and is told, and so is the next that works", async () => {
  const folder = tempDir();
  writeFileSync(join(folder, "file"), "");
  const app = await start({ TIERHOOK_BACKUP_DIR: join(folder, "file/backups") });
  await startTestWorker(app);
  const receiver = await startReceiver();
  await app.ok("PUT", "/api/webhooks", { targets: [{ name: "me", url: receiver.url, events: ["tierhook.*"] }] });
  const told = () => receiver.requests.map(({ json }) => json.event);

  await app.tend();
  expect((await app.status()).attention).toMatchObject([
    { kind: "backup_failed", message: expect.stringContaining("ENOTDIR") },
  ]);
  await expect.poll(told).toEqual(["tierhook.backup.failed"]);
  expect(receiver.requests[0].text).not.toContain(folder);

  app.ctx.settings.TIERHOOK_BACKUP_DIR = folder;
  await app.sql("update troubles set noticed_at = now() - interval '2 minutes'");
  await app.tend();
  expect((await app.status()).attention).toEqual([]);
  await expect.poll(told).toEqual(["tierhook.backup.failed", "tierhook.backup.recovered"]);
});

test("one whose folder is gone is no longer shown, and another is made without waiting for the hour", async () => {
  const app = await start();
  await app.tend();
  rmSync(app.ctx.settings.TIERHOOK_BACKUP_DIR, { recursive: true });
  await expect.poll(async () => (await app.ok("GET", "/api/storage")).backups.last).toBe(null);
  expect((await app.status()).last_backup_at).toBe(null);
  await tendBackups(app.ctx);
  await expect.poll(async () => (await app.status()).last_backup_at).not.toBe(null);
  expect(app.files()).toHaveLength(1);
});

test("a folder that does not answer is asked once, holds up no request, and needs attention", async () => {
  const app = await start();
  await app.tend();
  const { stat } = files;
  let answer = () => {};
  const hung = new Promise((resolve) => (answer = resolve));
  const asked = vi.spyOn(files, "stat").mockImplementation((path) => hung.then(() => stat(path)));
  syncBuiltinESMExports();
  onTestFinished(() => {
    asked.mockRestore();
    syncBuiltinESMExports();
  });

  for (const path of ["/api/storage", "/metrics", "/api/storage"]) await app.ok("GET", path);
  expect(asked).toHaveBeenCalledOnce();
  backingOf(app.ctx).look.since -= 61_000;
  await tendBackups(app.ctx);
  const kinds = async () => (await app.status()).attention.map(({ kind }) => kind);
  expect(await kinds()).toContain("backup_failed");

  answer();
  await expect.poll(() => backingOf(app.ctx).look).toBeUndefined();
  await app.tend();
  expect(await kinds()).not.toContain("backup_failed");
});

test("one that never ends is overdue", async () => {
  const app = await start();
  Object.assign(backingOf(app.ctx), { doing: "Starting", dueSince: performance.now() - 7 * 3_600_000 });
  await tendBackups(app.ctx);
  expect((await app.status()).attention).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining("overdue") }),
  );
});

test("an upgrade is backed up first, and one that is tried again and again pushes no daily backup out", async () => {
  const DATABASE_URL = await createDatabase(inject("clusterUrl"), { template: "template0" });
  await withClient(DATABASE_URL, (client) =>
    client.query(readFileSync("tests/fixtures/format-1/database.sql", "utf8")),
  );
  const TIERHOOK_SECRET_KEY = Buffer.alloc(32, "format-1").toString("base64");
  const settings = readSettings({
    DATABASE_URL,
    TIERHOOK_SECRET_KEY,
    TIERHOOK_BACKUP_DIR: tempDir(),
    TIERHOOK_BACKUP_KEEP: "2",
  });
  const log = createLogger("silent", "test");
  const daily = await makeBackup(settings, DATABASE_URL, log, {});
  await makeBackup(settings, DATABASE_URL, log, { before: "0007_worker_variables" });

  const { db } = await openContext(settings, log);
  const [{ file }] = await db.sql("select file from last_backup").finally(() => db.close());
  expect((await listBackups(settings.TIERHOOK_BACKUP_DIR)).map((backup) => backup.file)).toEqual([file, daily.file]);
  expect((await checkBackup(file, () => {})).manifest.migrations).toHaveLength(6);
});
