import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { systemActor } from "@/lib/base/roles";
import { effectiveAt, patchTarget, removeTarget, rotateSecret } from "@/lib/config-edit/blocks";
import { loadManagedFile } from "@/lib/config-edit/managed";
import { remember } from "@/lib/ingest/discover";
import { currentConfiguration } from "@/lib/routing/current";
import { addToken } from "@/tests/support/access";
import { startApp } from "@/tests/support/app";
import { EXAMPLE_TOML } from "@/tests/support/examples";
import { ACCOUNT_BLOCK, DOCUMENTS, PHOTOS, URL, WORK } from "@/tests/support/levels";
import { tempDir } from "@/tests/support/temp-dir";

const admin = systemActor("test");
const bus = (lines = "") => `[[webhooks.targets]]\nname = "bus"\nurl = "${URL}"\nevents = "*"\n${lines}`;

async function startManaged(text) {
  const folder = tempDir();
  const path = join(folder, "config.toml");
  const app = await startApp({ TIERHOOK_CONFIG_FILE: path });
  async function reload(next) {
    await writeFile(path, next);
    await loadManagedFile(app.ctx);
  }
  await reload(text);
  return { ...app, path, reload };
}

test("the file's levels are labelled and refuse every write, and the others stay free", async () => {
  const app = await startManaged(EXAMPLE_TOML);
  expect(await app.ok("GET", "/api/scopes")).toMatchObject({
    global: { managed: true },
    accounts: [{ managed: true }],
    pairs: [{ managed: true }, { managed: false }],
    managed_file: { path: app.path, error: null },
  });
  for (const [method, path, body] of [
    ["PUT", "/api/webhooks", {}],
    ["PUT", ACCOUNT_BLOCK, {}],
    ["PATCH", `/api/pairs/${DOCUMENTS}`, { account_id: "" }],
    ["DELETE", `/api/pairs/${DOCUMENTS}`],
    ["DELETE", "/api/accounts?provider=gdrive&email=work@example.com"],
    ["PUT", "/api/config", EXAMPLE_TOML.replace("max_attempts = 5", "max_attempts = 6")],
  ]) {
    expect((await app.call(method, path, body)).body).toMatchObject({ status: 409, code: "managed" });
  }
  await expect(patchTarget(app.ctx, admin, { scope: "global", name: "ops-bus" }, {})).rejects.toMatchObject({
    status: 409,
  });
  await expect(removeTarget(app.ctx, admin, { scope: "global", name: "ops-bus" })).rejects.toMatchObject({
    status: 409,
  });
  await app.ok("PUT", `/api/pairs/${PHOTOS}/webhooks`, { enabled: false });
  expect(await app.ok("PUT", "/api/config", await app.ok("GET", "/api/config"))).toMatchObject({ changed: false });
});

test("a level that the file drops is emptied, and only a release frees the levels, as they are", async () => {
  const app = await startManaged(EXAMPLE_TOML);
  await app.reload(bus());
  expect(await app.ok("GET", ACCOUNT_BLOCK)).toEqual({});
  await app.ok("PUT", ACCOUNT_BLOCK, { enabled: false });

  await loadManagedFile({ ...app.ctx, settings: { ...app.ctx.settings, TIERHOOK_CONFIG_FILE: undefined } });
  expect((await app.call("PUT", "/api/webhooks", {})).status).toBe(409);
  expect(await app.ok("POST", "/api/config/release")).toEqual({ released: ["global"] });
  expect(await app.ok("GET", "/api/scopes")).toMatchObject({
    global: { managed: false, own_targets: 1 },
    managed_file: null,
  });
});

/** An account and a pair that only an event has named, each with a block, and a file that then manages both. */
async function startManagingDiscovered(webhooks) {
  const app = await startManaged(bus());
  await app.ok("POST", "/api/events", {
    event: "sync.failed",
    scope: { pair_id: "a", pair_label: "Old", account: WORK },
  });
  await expect.poll(async () => (await app.call("GET", "/api/pairs/a")).status).toBe(200);
  for (const path of [ACCOUNT_BLOCK, "/api/pairs/a/webhooks"]) await app.ok("PUT", path, { enabled: true });
  await app.reload(
    `[[accounts]]\nemail = "${WORK.email}"\nwebhooks = ${webhooks}\n[[sync.pairs]]\nuid = "a"\nwebhooks = ${webhooks}`,
  );
  return app;
}

test("an account or a pair that the file manages cannot be adopted until it is released", async () => {
  const app = await startManagingDiscovered("{ enabled = true }");
  const adoptions = [
    ["/api/accounts", WORK],
    ["/api/pairs", { uid: "a", label: "Mine" }],
  ];
  for (const [path, body] of adoptions) {
    expect((await app.call("POST", path, body)).body).toMatchObject({ status: 409, code: "managed" });
  }
  expect(await app.ok("GET", "/api/scopes")).toMatchObject({
    accounts: [{ managed: true, discovered: true }],
    pairs: [{ managed: true, discovered: true, label: "Old" }],
  });

  await app.ok("POST", "/api/config/release");
  for (const [path, body] of adoptions) expect(await app.ok("POST", path, body)).toMatchObject({ discovered: false });
});

test("an event does not change a managed pair, even one whose block is empty", async () => {
  const app = await startManagingDiscovered("{}");
  const subject = { pair: "a", account: { provider: "box", email: "other@example.com" } };
  await app.ctx.db.transaction((tx) => remember(tx, [{ type: "sync.failed", subject, pair_label: "New" }]));
  expect(await app.ok("GET", "/api/pairs/a")).toMatchObject({ managed: true, label: "Old", account_id: WORK.email });
});

test("a file that drops the global level leaves private addresses off", async () => {
  const app = await startManaged("[webhooks]\nallow_private_addresses = false");
  await app.reload('[[accounts]]\nemail = "work@example.com"');
  expect(await app.ok("GET", "/api/webhooks")).toEqual({ allow_private_addresses: false });
});

test("a bad file leaves the configuration in force and shows its error, until a good one", async () => {
  const app = await startManaged(bus());
  const before = await app.ok("GET", "/api/webhooks");
  const errorFor = async (token?) => (await app.ok("GET", "/api/scopes", undefined, { token })).managed_file.error;

  await expect(app.reload(bus("timeout = 3"))).rejects.toThrow(/TIERHOOK_CONFIG_FILE.*timeout_seconds/);
  expect(await errorFor()).toMatchObject({ errors: [{ path: "webhooks.targets.0.timeout" }] });
  expect(await errorFor(await addToken(app, "viewer"))).toMatchObject({ errors: [] });
  await expect(app.reload("")).rejects.toThrow(/it is empty/);
  await expect(app.reload(Buffer.from(bus(), "utf16le"))).rejects.toThrow(/UTF-16/);
  await rm(app.path);
  await expect(loadManagedFile(app.ctx)).rejects.toThrow(/ENOENT/);
  await expect(app.reload(Buffer.from(bus('headers = { X-Name = "Müller" }'), "latin1"))).rejects.toThrow(/UTF-8/);
  expect(await app.ok("GET", "/api/webhooks")).toEqual(before);

  await app.reload(bus());
  expect(await errorFor()).toBeNull();
});

test("the error that goes to the log does not quote a template", async () => {
  const app = await startManaged(bus());
  for (const template of [
    "{{ 'PRIVATE }}",
    "{% PRIVATE %}",
    "{{ event | PRIVATE }}",
    "{{ PRIVATE",
    "{% if PRIVATE %}",
  ]) {
    const error = await app.reload(bus(`template = "${template}"`)).catch((thrown) => thrown);
    expect(error.message).toContain("template");
    expect(JSON.stringify([error.message, error.details])).not.toContain("PRIVATE");
  }
});

test("a secret that Tierhook made can be rotated and survives a reload; one in the file cannot", async () => {
  const made = bus('signature = { scheme = "standard" }');
  const app = await startManaged(made);
  const signature = async () => effectiveAt(await currentConfiguration(app.ctx), "global", "bus").signature;
  const first = (await signature()).secret;
  const signing_secret = await rotateSecret(app.ctx, admin, { scope: "global", name: "bus" });
  await app.reload(`${made}\nmax_attempts = 2`);
  expect(await signature()).toMatchObject({ secret: signing_secret, previous: { secret: first } });

  const written = bus(`signature = { scheme = "standard", secret = "${first}" }`);
  await app.reload(written);
  await expect(rotateSecret(app.ctx, admin, { scope: "global", name: "bus" })).rejects.toMatchObject({ status: 409 });
  const { version } = await currentConfiguration(app.ctx);
  await app.reload(written);
  expect((await currentConfiguration(app.ctx)).version).toBe(version);
  expect(await app.ok("PUT", "/api/config", await app.ok("GET", "/api/config"))).toMatchObject({ changed: false });
});

test("a reload that would break a level outside the file is refused", async () => {
  const app = await startManaged(EXAMPLE_TOML);
  await app.ok("PUT", `/api/pairs/${PHOTOS}/webhooks`, { targets: [{ name: "compliance", enabled: false }] });
  await expect(app.reload(bus())).rejects.toThrow(/break target "compliance" at pair:.*Change it first\.$/);
  expect((await app.ok("GET", ACCOUNT_BLOCK)).targets).toHaveLength(2);
});
