import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadManagedFile } from "@/lib/config-edit/managed";
import { startApp } from "@/tests/support/app";
import { tempDir } from "@/tests/support/temp-dir";

const GIT = '[[sources]]\nname = "git"\nkind = "gitlab"\nsecret = "hunter2hunter2"\n';
const NAS = '[[sources]]\nname = "nas"\nkind = "generic"\n';
const TARGET = '[[webhooks.targets]]\nname = "hook"\nurl = "http://127.0.0.1:9/"\nevents = ["git.push", "nas.*"]\n';

test("an export marks the key and the secret as kept, so importing it changes nothing", async () => {
  const app = await startApp();
  expect(await app.ok("PUT", "/api/config", GIT + NAS + TARGET)).toMatchObject({
    sources: [{ name: "git", change: "added" }, { name: "nas" }],
    warnings: [],
  });
  const { path } = await app.ok("GET", "/api/sources/git");
  await app.ok("POST", path, { object_kind: "push" }, { headers: { "x-gitlab-token": "hunter2hunter2" } });
  const text = await app.ok("GET", "/api/config");
  expect(text).toContain('kind = "gitlab"\nkey_set = true\nsecret_set = true');
  expect(text + JSON.stringify(await app.ok("GET", "/api/audit"))).not.toMatch(new RegExp(`hunter2|${path.slice(4)}`));
  expect((await app.ok("PUT", "/api/config", text)).changed).toBe(false);

  const elsewhere = await startApp();
  expect((await elsewhere.call("PUT", "/api/config", text)).body.detail).toContain("none is stored here");
  const { warnings } = await elsewhere.ok(
    "PUT",
    "/api/config",
    text.replace("secret_set = true", 'secret_env = "GIT"'),
  );
  expect(warnings[0]).toContain("so is its address");

  await app.ok("PUT", "/api/config", text.replace("secret_set = true", ""));
  expect(await app.ok("GET", "/api/sources/git")).toMatchObject({ path, secret_set: true });
  await app.ok("PUT", "/api/config", text.replace("secret_set = true", "secret_set = false"));
  expect(await app.ok("GET", "/api/sources/git")).toMatchObject({ path, secret_set: false });
});

test("a misspelt secret and a source that is listed twice are refused", async () => {
  const app = await startApp();
  const paths = async (text) => (await app.call("PUT", "/api/config", text)).body.errors.map(({ path }) => path);
  expect(await paths(GIT.replace("secret", "secrett"))).toEqual(["sources.0.secrett"]);
  expect(await paths(NAS + NAS)).toEqual(["sources.1.name"]);
});

test("the managed file owns its sources, and they keep their addresses from one reading to the next", async () => {
  const file = join(tempDir(), "tierhook.toml");
  const app = await startApp({ TIERHOOK_CONFIG_FILE: file });
  const load = async (text) => {
    writeFileSync(file, text);
    await loadManagedFile(app.ctx);
    return (await app.ok("GET", "/api/sources")).items;
  };
  await app.ok("POST", "/api/sources", { name: "own", kind: "ping" });
  await load(GIT + NAS);
  const { path } = await app.ok("POST", "/api/sources/nas/rotate");
  const writes = [
    ["PATCH", "/api/sources/nas", {}],
    ["DELETE", "/api/sources/nas"],
    ["PUT", "/api/config", `${NAS}enabled = false`],
  ];
  for (const write of writes) expect((await app.call(...write)).body.code).toBe("managed");
  await expect(load("")).rejects.toThrow("empty");
  expect(await load(NAS)).toMatchObject([
    { name: "nas", path, managed: true },
    { name: "own", managed: false },
  ]);
  await app.ok("POST", "/api/config/release");
  await app.ok("DELETE", "/api/sources/nas");
});

test("key_env gives every installation the same address, and no file or audit entry holds it", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  const KEY = "A-key_of_the_nas_0123";
  vi.stubEnv("NAS_KEY", KEY);
  const [app, elsewhere] = [await startApp(), await startApp()];
  const status = async (one, path) => (await one.call("POST", path, "disk full", { token: null })).status;
  const { path: before } = await app.ok("POST", "/api/sources", { name: "nas", kind: "generic", level: "urgent" });
  expect((await app.ok("PATCH", "/api/sources/nas", { key_env: "NAS_KEY" })).path).toBe(`/in/${KEY}`);
  const text = await app.ok("GET", "/api/config");
  expect(text).toContain('key_env = "NAS_KEY"\nlevel = "urgent"');
  expect(text + JSON.stringify(await app.ok("GET", "/api/audit"))).not.toContain(KEY);
  expect((await app.ok("PUT", "/api/config", text)).changed).toBe(false);
  expect((await elsewhere.ok("PUT", "/api/config", text)).warnings).toEqual([]);
  expect([await status(elsewhere, `/in/${KEY}`), await status(app, before)]).toEqual([202, 202]);

  await app.ok("POST", "/api/sources/nas/rotate?at_once=true");
  expect([await status(app, `/in/${KEY}`), await status(app, before)]).toEqual([202, 404]);
  expect((await app.ok("GET", "/api/sources/nas")).counts.refused).toBe(1);
  expect((await app.call("POST", "/api/sources/nas/rotate")).body.detail).toContain("Its key is in NAS_KEY");

  vi.stubEnv("SHORT", "abc");
  vi.stubEnv("TWIN", KEY.toUpperCase());
  for (const [key_env, cause] of Object.entries({ SHORT: "16 to 64", TWIN: "nas has this key", DATABASE_URL: "own" })) {
    const { body } = await app.call("POST", "/api/sources", { name: "other", kind: "ping", key_env });
    expect(body.errors).toMatchObject([{ path: "key_env", message: expect.stringContaining(cause) }]);
  }

  // Any change makes the process read its sources anew, as a start does.
  vi.stubEnv("NAS_KEY", "");
  await app.ok("POST", "/api/sources", { name: "other", kind: "ping" });
  const { path, warnings } = await app.ok("GET", "/api/sources/nas");
  expect([path, warnings[0]]).toEqual([null, expect.stringContaining("NAS_KEY is not set")]);
  expect(await status(app, `/in/${KEY}`)).toBe(404);
});

test("a source's patterns follow its name and go with it, so a new source of that name reaches nobody", async () => {
  const app = await startApp();
  await app.ok("PUT", "/api/config", GIT + NAS + TARGET);
  const events = async () => (await app.ok("GET", "/api/webhooks")).targets[0].events;
  await app.ok("PATCH", "/api/sources/git", { name: "forge" });
  expect(await events()).toEqual(["forge.push", "nas.*"]);
  for (const name of ["forge", "nas"]) await app.ok("DELETE", `/api/sources/${name}`);
  expect(await events()).toEqual([]);
  expect((await app.ok("PUT", "/api/config", await app.ok("GET", "/api/config"))).changed).toBe(false);
  expect((await app.ok("POST", "/api/sources", { name: "nas", kind: "generic" })).targets).toEqual([]);
});

test.each([
  ["sources", 'kind = "generic"'],
  ["watches", 'events = ["sync.completed"]\nevery_seconds = 60'],
])("there can be 1,000 %s, and no more", async (list, members) => {
  const app = await startApp();
  const file = (length) => Array.from({ length }, (_, at) => `[[${list}]]\nname = "n${at}"\n${members}\n`).join("");
  expect((await app.ok("PUT", "/api/config?dry_run=true", file(1000)))[list]).toHaveLength(1000);
  const { body } = await app.call("PUT", "/api/config?dry_run=true", file(1001));
  expect(body).toMatchObject({ status: 422, detail: `There can be 1000 ${list} at most.` });
});
