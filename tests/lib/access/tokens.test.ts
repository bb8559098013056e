import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { expect, inject, test, vi } from "vitest";
import { readLocalToken } from "@/lib/access/local-token-file";
import { actorOfToken, issueLocalToken } from "@/lib/access/token-lookup";
import { withClient } from "@/lib/base/db/connection";
import { applyMigrations, migrate } from "@/lib/install/migrate";
import { addToken } from "@/tests/support/access";
import { startApp } from "@/tests/support/app";
import { createDatabase } from "@/tests/support/database";
import { tempDir } from "@/tests/support/temp-dir";

test("a token is shown once, stored hashed, and lists its last use", async () => {
  const app = await startApp();
  const { token, ...listed } = await app.ok("POST", "/api/tokens", { name: "grafana", role: "viewer" });
  expect(listed).toMatchObject({ name: "grafana", hint: token.slice(-4), last_used_at: null });
  expect((await app.ok("GET", "/api/tokens")).items).toEqual([listed]);
  expect(JSON.stringify(await app.sql("select * from api_tokens, audit_entries"))).not.toContain(token.slice(4, 20));

  expect(await app.ok("GET", "/api/me", undefined, { token })).toMatchObject({ name: "grafana", role: "viewer" });
  expect((await app.ok("GET", "/api/tokens")).items[0].last_used_at).not.toBeNull();
  expect((await app.call("POST", "/api/tokens", { name: "grafana", role: "admin" })).status).toBe(409);
});

test("a new token works at once, and a deleted one fails at the next request, in another web process too", async () => {
  const app = await startApp();
  const other = await startApp({ DATABASE_URL: app.ctx.db.url });
  // The first write is slow enough to outlast any copy.
  await addToken(app, "ingest");
  // Each process then has a fresh copy of the table, without the token.
  await Promise.all([app, other].map(({ ctx }) => actorOfToken(ctx, "thk_unknown")));
  const { id, token } = await app.ok("POST", "/api/tokens", { name: "old", role: "viewer" });
  for (const web of [app, other]) await web.ok("GET", "/api/me", undefined, { token });
  await app.ok("DELETE", `/api/tokens/${id}`);
  for (const web of [app, other]) expect((await web.call("GET", "/api/me", undefined, { token })).status).toBe(401);
  expect((await app.call("DELETE", `/api/tokens/${id}`)).status).toBe(404);
});

test("an upgrade takes each token's maker from the audit log", async () => {
  const url = await createDatabase(inject("clusterUrl"), { template: "template0" });
  await withClient(url, async (client) => {
    await applyMigrations(client, 6);
    await client.query(`
      insert into tierhook.users (email, role) values ('ann@nas', 'admin');
      insert into tierhook.api_tokens (name, role, hash, hint) select n, 'admin', n, n from unnest('{a,b,c}'::text[]) n;
      insert into tierhook.audit_entries (actor, actor_kind, action, subject) values
        ('bob@nas', 'user', 'token.create', 'a'), ('ann@nas', 'user', 'token.create', 'a'),
        ('a', 'token', 'token.create', 'b'), ('local CLI', 'token', 'token.create', 'c')`);
  });
  await migrate(url);
  expect((await (await startApp({ DATABASE_URL: url })).ok("GET", "/api/tokens")).items).toMatchObject([
    { made_by: "local CLI", user_id: null },
    { made_by: "a", user_id: "1" },
    { made_by: "ann@nas", user_id: "1" },
  ]);
});

test("requests at once share one lookup, and a recent use is not written again", async () => {
  const app = await startApp();
  const token = await addToken(app, "ingest");
  await app.sql("update api_tokens set last_used_at = now()");
  const sql = vi.spyOn(app.ctx.db.hot, "sql");
  const actors = await Promise.all(Array.from({ length: 64 }, () => actorOfToken(app.ctx, token)));
  expect(new Set(actors.map(({ role }) => role))).toEqual(new Set(["ingest"]));
  expect(sql).toHaveBeenCalledTimes(1);
});

test("the local token is an admin's, in a file that only its owner reads, and ends with its process", async () => {
  const dataDir = tempDir();
  const app = await startApp({ TIERHOOK_DATA_DIR: dataDir });
  expect(await readLocalToken(dataDir)).toBeNull();
  await issueLocalToken(app.ctx, app.url);

  const { url, token } = await readLocalToken(dataDir);
  expect(url).toBe(app.url);
  expect(await app.ok("GET", "/api/me", undefined, { token })).toMatchObject({ name: "local CLI", role: "admin" });
  const [file] = await readdir(dataDir);
  expect((await stat(join(dataDir, file))).mode & 0o777).toBe(0o600);
  const restarted = await startApp({ DATABASE_URL: app.ctx.db.url });
  expect((await restarted.call("GET", "/api/me", undefined, { token })).status).toBe(401);
});
