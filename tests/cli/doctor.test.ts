import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { addTarget } from "@/tests/support/served";
import { startInstall } from "@/tests/support/start-install";

test("doctor names each thing that is wrong, and how to mend it", async () => {
  const install = await startInstall();
  async function failures(env = {}) {
    const { code, stdout } = await install.run(["doctor", "--json"], { env });
    const failed = JSON.parse(stdout).checks.filter(({ ok }) => !ok);
    expect(code).toBe(failed.length > 0 ? 3 : 0);
    // How full this machine's disk is, is no part of the test.
    return Object.fromEntries(failed.filter(({ name }) => name !== "disk").map((check) => [check.name, check.fix]));
  }

  expect(await failures({ PORT: "x" })).toEqual({ settings: expect.stringContaining(".env") });
  expect(Object.keys(await failures())).toEqual(["database", "server"]);

  const serve = await install.start("serve");
  expect(await failures()).toEqual({});
  expect((await install.run(["doctor"])).stdout).toMatch(/ok +database +PostgreSQL.*ok +workers +1 is running/s);
  await addTarget(install, "hook", "http://127.0.0.1:1/", { auth: { mode: "bearer", token_env: "HOOK_TOKEN" } });
  // It is the worker that lacks the variable, whatever this shell has.
  await expect
    .poll(() => failures({ HOOK_TOKEN: "x" }))
    .toEqual({ secrets: expect.stringContaining("Set HOOK_TOKEN") });

  await serve.stop();
  expect(Object.keys(await failures())).toEqual(["server", "secrets"]);
  const otherKey = { TIERHOOK_SECRET_KEY: randomBytes(32).toString("base64") };
  expect((await failures(otherKey)).key).toContain("Set TIERHOOK_SECRET_KEY");
}, 120_000);
