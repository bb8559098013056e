import { execFile, execFileSync } from "node:child_process";
import { chownSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, inject, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { createDatabase } from "@/tests/support/database";
import { addTarget, installOnTestCluster } from "@/tests/support/served";
import { startInstall } from "@/tests/support/start-install";
import { startReceiver } from "@/tests/support/start-receiver";

/** Runs the one command in a message, in another folder and without Tierhook's settings. */
async function follow(message, env = {}) {
  const commands = message.match(/(?<=^error: {3}).+/gm);
  expect(commands, message).toHaveLength(1);
  const options = { cwd: "/", env: { PATH: process.env.PATH, ...env } };
  return (await promisify(execFile)("sh", ["-c", commands[0]], options)).stdout;
}

test("serve names the one command that brings a lost cluster back, also from before a new key", async () => {
  const receiver = await startReceiver();
  const install = await startInstall({ TIERHOOK_BACKUP_KEEP: "" });
  const cluster = join(install.dataDir, "postgres");
  let serve = await install.start("serve");
  await addTarget(install, "hook", receiver.url, { auth: { mode: "bearer", token: "sealed-token" } });
  await install.ok("PATCH", "/api/targets/1", { state: "paused" });
  await install.ok("POST", "/api/events", { event: "a.b", event_id: "kept" });
  const { file, shares_disk } = JSON.parse((await install.run(["backup", "--json"])).stdout);
  expect(shares_disk).toBe(true);
  expect((await install.run(["storage"])).stdout).toMatch(/the last 7 are kept.*same disk.*Events +\d/s);
  await serve.stop();
  expect(await install.run(["key", "rotate"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("sealed under"),
  });

  async function refusedStart() {
    const { code, stderr } = await install.run(["serve"]);
    expect(code).toBe(1);
    return stderr;
  }

  writeFileSync(join(cluster, "PG_VERSION"), "99\n");
  const tooNew = await refusedStart();
  expect(tooNew).toMatch(/made by PostgreSQL 99.*That loses what came in or was changed after/s);
  const [, aside] = /is now (.+), unchanged/.exec(await follow(tooNew));
  expect(readFileSync(join(aside, "PG_VERSION"), "utf8")).toBe("99\n");

  writeFileSync(join(cluster, "global/pg_control"), Buffer.alloc(8192));
  expect(await follow(await refusedStart())).toContain("postgres.old-");

  writeFileSync(join(install.dataDir, "restoring"), file);
  const cutOff = await refusedStart();
  expect(cutOff).toContain("did not finish");
  await follow(cutOff);

  serve = await install.start("serve");
  const inTheWay = (await install.run(["restore", file])).stderr;
  await install.ok("POST", "/api/events", { event: "a.b", event_id: "replaced" });
  await serve.stop();
  await follow(inTheWay);

  serve = await install.start("serve");
  expect((await install.ok("GET", "/api/events")).items).toMatchObject([{ event_id: "kept" }]);
  rmSync(cluster, { recursive: true, maxRetries: 5 });
  expect(await serve.exited).toBe(1);
  await expect.poll(() => serve.stderr).toMatch(/is gone.*That loses/s);
  expect(await refusedStart()).toContain("but there are backups");
  await follow(serve.stderr);
  await install.start("serve");
  await install.ok("PATCH", "/api/targets/1", { state: "active" });
  await expect.poll(() => receiver.ids()).toEqual(["kept"]);
  expect(receiver.requests[0].headers.authorization).toBe("Bearer sealed-token");
}, 240_000);

test("with DATABASE_URL, a restore that was killed keeps serve from starting until it is done", async () => {
  const old = await installOnTestCluster({ TIERHOOK_BACKUP_KEEP: "7", TIERHOOK_BACKUP_DIR: "backups" });
  await old.start("web");
  await old.ok("POST", "/api/events", { event: "a.b", event_id: "kept" });
  await old.tierhook("backup");
  const { file } = await old.json("backup");

  const DATABASE_URL = await createDatabase(inject("clusterUrl"), { template: "template0" });
  const install = await installOnTestCluster({ DATABASE_URL });
  await withClient(DATABASE_URL, async (client) => {
    // The restore comes to a halt at its last step, until this lock is let go.
    await client.query(`
      select pg_advisory_lock(1);
      create function halt() returns event_trigger language plpgsql as $$ begin
        if current_query() like 'drop table tierhook.restoring%' then perform pg_advisory_lock(1); end if;
      end $$;
      create event trigger halt on ddl_command_start execute function halt()`);
    const restore = install.launch(["restore", file]);
    const halted = "select from pg_locks where locktype = 'advisory' and objid = 1 and not granted";
    await expect.poll(async () => (await client.query(halted)).rowCount).toBe(1);
    await restore.stop("SIGKILL");
  });

  const { code, stderr } = await install.run(["serve"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("did not finish")]);
  await follow(stderr, { DATABASE_URL });
  await install.start("web");
  expect((await install.ok("GET", "/api/events")).items).toMatchObject([{ event_id: "kept" }]);
  // The backup's own record is of the one before it.
  expect((await install.ok("GET", "/api/storage")).backups.last).toBe(null);
}, 120_000);

test.runIf(process.getuid() === 0)(
  "whatever root writes in a user's data directory is that user's",
  async () => {
    const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
    const install = await startInstall({ TIERHOOK_BACKUP_KEEP: "7" });
    mkdirSync(install.dataDir);
    chownSync(install.dataDir, uid, gid);
    const serve = await install.start("serve");
    const { file } = JSON.parse((await install.run(["backup", "--json"])).stdout);
    await serve.stop();
    for (const args of [
      ["key", "rotate"],
      ["restore", file, "--replace"],
    ]) {
      expect((await install.run(args)).code).toBe(0);
      expect(String(execFileSync("find", [install.dataDir, "!", "-user", "nobody", "!", "-name", "spare-room"]))).toBe(
        "",
      );
    }
  },
  120_000,
);
