import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "@/tests/support/temp-dir";

/** A machine whose PATH has a shell, and these scripts for programs. */
function machineWith(programs) {
  const dir = tempDir();
  symlinkSync("/bin/sh", join(dir, "sh"));
  for (const [name, script] of Object.entries({ sudo: 'shift; exec "$@"', ...programs })) {
    writeFileSync(join(dir, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const options = { cwd: dir, env: { PATH: dir }, encoding: "utf8" };
  return { dir, ensure: (name) => spawnSync(process.execPath, [resolve("scripts/programs.js"), name], options) };
}

test("installs what is missing with the system's package manager, once", () => {
  const { dir, ensure } = machineWith({ dnf: 'echo "$@" >> calls; /bin/cp dnf chromium' });
  expect(ensure("chromium")).toMatchObject({ status: 0, stderr: expect.stringContaining("dnf install -y chromium") });
  expect(ensure("chromium")).toMatchObject({ status: 0, stderr: "" });
  expect(readFileSync(join(dir, "calls"), "utf8")).toBe("install -y chromium\n");
});

test("where it cannot install, it says what to run", () => {
  const { status, stderr } = machineWith({ apk: "exit 1" }).ensure("chromium");
  expect([status, stderr]).toEqual([1, expect.stringMatching(/Run this, then try again:\n.*apk add chromium/)]);
});
