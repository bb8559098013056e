import { expect, test } from "vitest";
import { createLogger } from "@/lib/base/log";
import { systemActor } from "@/lib/base/roles";
import { effectiveAt, patchTarget, removeTarget, resolveDraft, rotateSecret } from "@/lib/config-edit/blocks";
import { currentConfiguration } from "@/lib/routing/current";
import { addToken } from "@/tests/support/access";
import { pathsOf, startLevels, target, URL } from "@/tests/support/levels";

const admin = systemActor("test");
const save = (app, fields) => app.call("PUT", "/api/webhooks", { targets: [target(fields)] });
const stored = async (app, scope = "global") => effectiveAt(await currentConfiguration(app.ctx), scope, "bus");
const bearer = (fields) => ({ auth: { mode: "bearer", ...fields } });

test("a secret reads as a mark, and saving what was read changes nothing", async () => {
  const app = await startLevels();
  await save(app, { ...bearer({ token: "s3cret" }), signature: { secret: "signs" }, max_files_per_event: 0 });
  const read = await app.call("GET", "/api/webhooks");
  const masked = { ...bearer({ token: null, token_set: true }), signature: { secret: null, secret_set: true } };
  expect(read.body).toEqual({ targets: [target({ ...masked, max_files_per_event: 0 })] });

  const before = await app.sql("select sealed from blocks");
  const again = await app.call("PUT", "/api/webhooks", read.body);
  expect(again.headers.get("etag")).toBe(read.headers.get("etag"));
  expect(await app.sql("select sealed from blocks")).toEqual(before);
  expect(await app.sql("select from audit_entries where action = 'block.save'")).toHaveLength(1);
});

test("a write keeps, replaces or clears a secret", async () => {
  const app = await startLevels();
  for (const [written, expected] of [
    [{}, { token: "old" }],
    [{ token: null, token_set: true }, { token: "old" }],
    [{ token: "new", token_set: true }, { token: "new" }],
    [{ token: null, token_set: true, token_env: "NAS" }, { token_env: "NAS" }],
    [{ token: "new", token_env: "NAS" }, { token: "new" }],
  ]) {
    await save(app, bearer({ token: "old" }));
    expect((await save(app, bearer(written))).status).toBe(200);
    expect((await stored(app)).auth).toEqual({ mode: "bearer", ...expected });
  }
  expect(pathsOf(await save(app, bearer({ token: null })))).toEqual(["targets.0.auth.token"]);
});

test("a new source of a JWT key replaces the one that was read", async () => {
  const app = await startLevels();
  const auth = { mode: "jwt", algorithm: "HS256", key_env: "NAS_KEY" };
  await save(app, { auth });
  await save(app, { auth: { ...auth, key: "k".repeat(32) } });
  expect((await stored(app)).auth).toEqual({ mode: "jwt", algorithm: "HS256", key: "k".repeat(32) });
});

test("a kept secret passes to no other mode, scheme, name or level", async () => {
  const app = await startLevels();
  await save(app, { ...bearer({ token: "old" }), signature: { scheme: "standard" } });
  const marked = bearer({ token: null, token_set: true });
  const answers = [
    await save(app, { auth: { mode: "custom", header: "X-Key", value_set: true } }),
    await save(app, { signature: { scheme: "hmac", secret_set: true } }),
    await save(app, { name: "another", url: "http://127.0.0.1:9/another", ...marked }),
    await app.call("PUT", "/api/pairs/a/webhooks", { targets: [{ name: "bus", ...marked }] }),
  ];
  for (const { body } of answers) expect(body.detail).toMatch(/_set is true, but none is stored/);
});

test("a standard signature gets a secret that is shown once", async () => {
  const app = await startLevels();
  const block = { targets: [target({ signature: { scheme: "standard" } })] };
  expect((await app.call("PUT", "/api/webhooks?dry_run=true", block)).text).not.toContain("whsec_");
  const saved = await app.ok("PUT", "/api/webhooks", block);
  const secret = saved.signing_secrets.bus;
  expect(Buffer.from(secret.replace("whsec_", ""), "base64")).toHaveLength(32);
  for (const again of [saved, block]) {
    expect((await app.call("PUT", "/api/webhooks", again)).text).not.toContain("whsec_");
  }
  expect((await stored(app)).signature).toEqual({ scheme: "standard", secret });
});

test("a rotation reaches the level that holds the secret, and the old one signs for a day through later saves", async () => {
  const app = await startLevels();
  const old = (await save(app, { signature: { scheme: "standard" } })).body.signing_secrets.bus;
  await app.ok("PUT", "/api/pairs/a/webhooks", { targets: [{ name: "bus", url: `${URL}/a` }] });
  const earliest = Date.now() + 86_400_000;
  const signing_secret = await rotateSecret(app.ctx, admin, { scope: "pair:a", name: "bus" });
  const read = await app.call("GET", "/api/webhooks");
  expect(read.text).not.toMatch(/whsec_|previous/);
  await app.ok("PUT", "/api/webhooks", { ...read.body, enabled: true });

  const { signature } = await stored(app);
  expect(signature).toMatchObject({ secret: signing_secret, previous: { secret: old } });
  expect(signature.previous.until).toSatisfy((until) => until >= earliest && until <= Date.now() + 86_400_000);
  await save(app, { signature: { scheme: "standard", secret: null } });
  expect((await stored(app)).signature.previous).toBeUndefined();

  for (const other of [{ scheme: "standard", secret_env: "NAS" }, { secret: "hmac" }, undefined]) {
    await save(app, { signature: other });
    await expect(rotateSecret(app.ctx, admin, { scope: "global", name: "bus" })).rejects.toMatchObject({ status: 409 });
  }
});

test("secrets reach no reader, and what may hold one reaches admins alone", async () => {
  const app = await startLevels();
  const block = {
    targets: [
      target({
        url: "http://bob:PRIVATE@127.0.0.1:9900/PRIVATE?key=PRIVATE",
        headers: { "X-Key": "PRIVATE header" },
        signature: { secret: "SECRET signature" },
        format: "template",
        template: '{"token": "PRIVATE"}',
      }),
      target({
        name: "oauth",
        auth: { mode: "oauth2", token_url: `${URL}/PRIVATE`, client_id: "id", client_secret: "SECRET-client" },
      }),
      target({
        name: "jwt",
        auth: { mode: "jwt", algorithm: "HS256", key: "SECRET".repeat(8), extra_claims: { key: "PRIVATE" } },
      }),
    ],
  };
  const diff = await app.call("PUT", "/api/webhooks?dry_run=true", block);
  const saved = await app.call("PUT", "/api/webhooks", block);
  const exported = await app.call("GET", "/api/config");
  for (const { text } of [diff, saved, exported])
    expect(new Set(text.match(/PRIVATE|SECRET/g))).toEqual(new Set(["PRIVATE"]));
  expect(saved.status).toBe(200);

  const tokens = [await addToken(app, "viewer"), await addToken(app, "operator")];
  const views = ["resolved?scope=pair:a", "inherited?scope=pair:a", "explain?scope=pair:a&event=sync.failed"];
  for (const path of ["/api/webhooks", ...views.map((view) => `/api/webhooks/${view}`)]) {
    expect(new Set((await app.call("GET", path)).text.match(/PRIVATE|SECRET/g))).toEqual(new Set(["PRIVATE"]));
    for (const token of tokens) {
      const { text } = await app.call("GET", path, undefined, { token });
      expect(text).not.toMatch(/PRIVATE|SECRET|bob/);
      expect(text).toContain('"url":"http://127.0.0.1:9900"');
      expect(text).toContain("X-Key");
    }
  }

  const rows = JSON.stringify([await app.sql("table blocks"), await app.sql("table audit_entries")]);
  expect(rows).toContain("X-Key");
  expect(rows).not.toMatch(/PRIVATE|SECRET/);

  const lines = [];
  const log = createLogger("info", "test", { write: (line) => lines.push(line) });
  log.info("127.0.0.1:9900/PRIVATE?key=PRIVATE SECRET-client PRIVATE header at http://127.0.0.1:9900");
  expect(JSON.parse(lines[0]).msg).toBe("[secret] [secret] [secret] at http://127.0.0.1:9900");
});

test("one target is patched and removed by itself, under a tag of its own", async () => {
  const app = await startLevels();
  const other = target({ name: "other" });
  await app.ok("PUT", "/api/webhooks", { targets: [target({ ...bearer({ token: "old" }), max_attempts: 2 }), other] });
  const patch = (name, fields, options?) => patchTarget(app.ctx, admin, { scope: "global", name }, fields, options);
  const { id } = (await app.ok("GET", "/api/targets")).items.find(({ name }) => name === "bus");
  const etag = (await app.call("GET", `/api/targets/${id}`)).headers.get("etag");

  await Promise.all([patch("other", { concurrency: 2 }), patch("bus", { max_attempts: null }, { ifMatch: etag })]);
  expect(await stored(app)).toMatchObject({ max_attempts: 12, auth: { token: "old" } });
  await expect(patch("bus", { concurrency: 3 }, { ifMatch: etag })).rejects.toMatchObject({ status: 412 });
  await expect(patch("bus", { url: null })).rejects.toMatchObject({ details: { errors: [{ path: "url" }] } });
  await expect(patch("bus", { name: "new" })).rejects.toMatchObject({ status: 422 });
  await expect(patch("bus", { scope: "pair:a" })).rejects.toThrow("A scope cannot change");
  await patch("bus", { scope: "global", target_key: "global|bus" });
  await expect(patch("gone", {})).rejects.toMatchObject({ status: 404 });

  await removeTarget(app.ctx, admin, { scope: "global", name: "bus" });
  expect(await app.ok("GET", "/api/webhooks")).toEqual({ targets: [{ ...other, concurrency: 2 }] });
});

test("a draft is checked and resolved with the stored secrets, and nothing is stored", async () => {
  const app = await startLevels();
  await save(app, bearer({ token: "old" }));
  const draft = target({ url: `${URL}/new`, ...bearer({ token: null, token_set: true }) });
  expect(await resolveDraft(app.ctx, "global", draft)).toMatchObject({ url: `${URL}/new`, auth: { token: "old" } });
  expect(await resolveDraft(app.ctx, "pair:a", { name: "bus" })).toMatchObject({ url: URL, auth: { token: "old" } });
  expect(await resolveDraft(app.ctx, "pair:a", { name: "new", url: URL })).toMatchObject({ target_key: "pair:a|new" });
  for (const bad of [target({ url: "nowhere" }), "text", {}]) {
    await expect(resolveDraft(app.ctx, "global", bad)).rejects.toMatchObject({ status: 422 });
  }
  expect((await stored(app)).url).toBe(URL);
});
