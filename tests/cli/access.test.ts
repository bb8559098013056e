import { verify } from "@node-rs/argon2";
import { expect, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { withDatabase } from "@/lib/install/postgres/start";
import { addUser } from "@/tests/support/access";
import { hosted, served } from "@/tests/support/served";
import { startInstall } from "@/tests/support/start-install";
import { startReceiver } from "@/tests/support/start-receiver";
import { visitor } from "@/tests/support/visitor";

test("a token works from another machine within its role, and the local token never leaves this one", async () => {
  const { tierhook, run, url } = await served({ TIERHOOK_ADMIN_TOKEN: "" });
  const token = (await tierhook("token", "create", "wall display", "--role", "viewer")).trim();
  const remote = { env: { TIERHOOK_URL: `${url}/`, TIERHOOK_TOKEN: token, TIERHOOK_DATA_DIR: "elsewhere" } };
  expect((await run(["status"], remote)).code).toBe(0);
  expect(await run(["stop"], remote)).toMatchObject({ code: 1, stderr: expect.stringContaining("operator") });
  expect(await tierhook("token", "list")).toMatch(/wall display +viewer/);
  await tierhook("token", "remove", "wall display");
  expect((await run(["status"], remote)).code).toBe(1);

  const stranger = await startReceiver();
  expect((await run(["status"], { env: { TIERHOOK_URL: stranger.url } })).stderr).toContain("TIERHOOK_TOKEN");
  expect(stranger.requests).toEqual([]);
});

test("users are added, changed and removed", async () => {
  const { tierhook, json, refusal } = await hosted();
  expect(await tierhook("user", "add", "me@example.com", "--role", "admin")).toMatch(/Password: \S{16}/);
  await tierhook("user", "add", "guest@example.com", "--role", "viewer");
  await tierhook("user", "update", "Guest@example.com", "--role", "operator");
  expect(await tierhook("user", "list")).toMatch(/guest@example.com +operator/);
  await tierhook("user", "remove", "guest@example.com");
  expect((await json("user", "list")).items).toHaveLength(1);
  expect(await refusal("user", "remove", "me@example.com")).toContain("last admin");
  expect(await refusal("user", "reset-password", "guest@example.com")).toContain("no user");
});

test("demoting or removing a user names the tokens that they made, and revokes them when asked", async () => {
  const install = await served();
  const { tierhook } = install;
  await addUser(install, "me@example.com");
  const browser = visitor(install.url);
  await browser.signIn((await addUser(install, "ann@example.com")).email);
  await browser.visit("/api/tokens", { json: { name: "script", role: "admin" } });
  expect(await tierhook("user", "update", "ann@example.com", "--role", "viewer")).toContain('"script" still works');
  expect(await tierhook("token", "list")).toMatch(/script +admin .* ann@example.com/);
  expect(await tierhook("user", "remove", "ann@example.com", "--revoke-tokens")).toContain('"script" is revoked');
  expect((await install.ok("GET", "/api/tokens")).items).toEqual([]);
});

test("a password is reset whether or not anything is running", async () => {
  const install = await startInstall({ TIERHOOK_ADMIN_EMAIL: "me@example.com", TIERHOOK_ADMIN_PASSWORD: "forgotten" });
  const serve = await install.start("serve");
  const reset = ["user", "reset-password", "me@example.com"];
  async function passwordIs(password) {
    const read = (url) => withClient(url, (client) => client.query("select password_hash from tierhook.users"));
    const { rows } = await withDatabase({ TIERHOOK_DATA_DIR: install.dataDir }, read);
    return verify(rows[0].password_hash, password);
  }

  expect(await passwordIs(JSON.parse((await install.run([...reset, "--json"])).stdout).password)).toBe(true);
  await serve.stop();
  const { code, stdout } = await install.run([...reset, "--password-stdin"], { input: "chosen by me\n" });
  expect([code, stdout.includes("chosen"), await passwordIs("chosen by me")]).toEqual([0, false, true]);
});
