import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addTarget } from "@/tests/support/served";
import { startInstall } from "@/tests/support/start-install";
import { startReceiver } from "@/tests/support/start-receiver";

test("serve names the one command that brings a lost cluster back, also from before a new key", async () => {
  const receiver = await startReceiver();
  const install = await startInstall({ TIERHOOK_BACKUP_KEEP: "" });
  const cluster = join(install.dataDir, "postgres");
  const serve = await install.start("serve");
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
  const wayBack = `tierhook restore '${file}'\nerror: That loses what came in or was changed after`;

  writeFileSync(join(cluster, "PG_VERSION"), "99\n");
  expect(await refusedStart()).toMatch(/made by PostgreSQL 99.*tierhook restore/s);
  const { old_cluster } = JSON.parse((await install.run(["restore", file, "--json"])).stdout);
  expect(readFileSync(join(old_cluster, "PG_VERSION"), "utf8")).toBe("99\n");

  writeFileSync(join(install.dataDir, "restoring"), "");
  expect(await refusedStart()).toContain("did not finish");
  rmSync(join(install.dataDir, "restoring"));

  rmSync(cluster, { recursive: true });
  expect(await refusedStart()).toContain(wayBack);
  expect((await install.run(["restore", file])).code).toBe(0);
  await install.start("serve");
  await install.ok("PATCH", "/api/targets/1", { state: "active" });
  await expect.poll(() => receiver.ids()).toEqual(["kept"]);
  expect(receiver.requests[0].headers.authorization).toBe("Bearer sealed-token");
}, 180_000);
