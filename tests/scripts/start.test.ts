import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "@/lib/install/package-root";
import { listProcesses } from "@/tests/support/processes";
import { installOnTestCluster } from "@/tests/support/served";

async function npmStart() {
  const install = await installOnTestCluster({ NODE_ENV: "production" }, ["npm", "--prefix", PACKAGE_ROOT]);
  const file = join(install.root, "hooks.toml");
  writeFileSync(file, "");
  const npm = install.launch(["start"], { TIERHOOK_CONFIG_FILE: file });
  await expect.poll(async () => (await install.ok("GET", "/api/status")).workers).toHaveLength(1);
  return { install, npm, file };
}

test("npm start on a built checkout does nothing twice, serves the pages, and stops on SIGTERM", async () => {
  const { install, npm } = await npmStart();
  expect(npm.stderr).not.toMatch(/Installing|Generating|Building/);
  expect((await install.call("GET", "/setup")).text).toContain("<html");
  expect(await npm.stop()).toBe(0);
  await expect(install.call("GET", "/healthz")).rejects.toThrow();
});

test("SIGHUP sent to npm start reloads the configuration file", async () => {
  const { install, npm, file } = await npmStart();
  const serve = npm.pidOf("serve");
  onTestFinished(async () => {
    process.kill(serve);
    await expect.poll(() => listProcesses().some(({ pid }) => pid === serve)).toBe(false);
  });
  writeFileSync(file, '[[webhooks.targets]]\nname = "new"\nurl = "http://127.0.0.1:1/"\nevents = ["*"]');
  npm.child.kill("SIGHUP");
  await expect.poll(async () => (await install.ok("GET", "/api/targets")).items).toMatchObject([{ name: "new" }]);
  expect(npm.stdout).toContain(`stop it with \`kill ${serve}\``);
});
