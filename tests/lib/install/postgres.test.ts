import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { lockDataDir } from "@/lib/install/postgres/data-dir";
import { clusterUrl, startCluster } from "@/lib/install/postgres/start";
import { tempDir } from "@/tests/support/temp-dir";

const query = async (url, text) => (await withClient(url, (client) => client.query(text))).rows;
const pidFile = (dataDir) => join(dataDir, "postgres/postmaster.pid");
const postmasterOf = (dataDir) => Number(readFileSync(pidFile(dataDir), "utf8").split("\n")[0]);

async function start(dataDir) {
  const cluster = await startCluster(dataDir);
  onTestFinished(() => cluster.stop());
  return cluster;
}

test.each([
  ["spaces, under a closed folder", "my data"],
  ["a long path and a comma", `${"long ".repeat(30)}/a,b`],
])("runs durably, on a private socket only, in a folder with %s", async (_what, name) => {
  const dataDir = join(tempDir(), name);
  const { url } = await start(dataDir);
  const sockets = new URL(url).searchParams.get("host");
  expect(await clusterUrl(dataDir)).toBe(url);
  expect(statSync(sockets).mode & 0o777).toBe(0o700);
  expect(await query(url, "select current_setting('fsync') fsync, current_setting('listen_addresses') tcp")).toEqual([
    { fsync: "on", tcp: "" },
  ]);
  if (!sockets.startsWith(dataDir)) rmSync(sockets, { recursive: true });
});

test("starts afresh after an interrupted initdb, and again when the server is killed", async () => {
  const dataDir = tempDir();
  mkdirSync(join(dataDir, "postgres.new-abc/base"), { recursive: true });
  const { url } = await start(dataDir);
  expect(readdirSync(dataDir)).toEqual(["postgres"]);

  await query(url, "create table kept as select 1 as one");
  const killed = postmasterOf(dataDir);
  process.kill(killed, "SIGKILL");
  await expect.poll(() => postmasterOf(dataDir)).not.toBe(killed);
  await expect.poll(() => query(url, "table kept")).toEqual([{ one: 1 }]);
});

test("a stale pid file that now names another program neither blocks the start nor gets that program killed", async () => {
  const dataDir = tempDir();
  const first = await startCluster(dataDir);
  const stale = readFileSync(pidFile(dataDir), "utf8");
  await first.stop();
  const { uid, gid } = statSync(join(dataDir, "postgres"));
  const stranger = spawn("sleep", ["600"], { uid, gid, cwd: "/" });
  onTestFinished(() => stranger.kill());
  await once(stranger, "spawn");
  for (const file of [pidFile(dataDir), join(dataDir, "postgres/.s.PGSQL.5432.lock")]) {
    writeFileSync(file, stale.replace(/^\d+/, String(stranger.pid)));
  }

  expect(await query((await start(dataDir)).url, "select 1 as up")).toEqual([{ up: 1 }]);
  expect(stranger.signalCode).toBe(null);
});

test.runIf(process.getuid() === 0)("takes over a copy of the data directory that root made", async () => {
  const [original, copy] = [tempDir(), tempDir()];
  await (await startCluster(original)).stop();
  spawnSync("cp", ["-r", join(original, "postgres"), copy]);
  expect(await query((await start(copy)).url, "select 1 as up")).toEqual([{ up: 1 }]);
});

test("says which PostgreSQL it needs", async () => {
  const dataDir = tempDir();
  await expect(startCluster(dataDir, [], { binDir: dataDir })).rejects.toThrow(/TIERHOOK_PG_BIN .* does not hold/);
  mkdirSync(join(dataDir, "postgres"));
  writeFileSync(join(dataDir, "postgres/PG_VERSION"), "99\n");
  await expect(startCluster(dataDir)).rejects.toThrow(/made by PostgreSQL 99, but the one found is \d+/);
});

test("of many who want a data directory at once, never two get it", async () => {
  const dataDir = tempDir();
  const won = (await Promise.all(Array.from({ length: 8 }, () => lockDataDir(dataDir)))).filter(Boolean);
  expect(won.length).toBeLessThanOrEqual(1);
  won[0]?.release();

  const lock = await lockDataDir(dataDir);
  expect(await lockDataDir(dataDir)).toBe(null);
  lock.release();
});
