import { expect, test } from "vitest";
import { bootstrapAccess } from "@/lib/access/bootstrap";
import { signInWithOidc } from "@/lib/access/single-sign-on";
import { routes } from "@/server/api/routes";
import { PASSWORD, signedIn } from "@/tests/support/access";
import { numbered, startRunning } from "@/tests/support/running";
import { tempDir } from "@/tests/support/temp-dir";

/** Events have a record of their own, and a preview changes nothing. */
const NOT_AUDITED = [
  "POST /api/events",
  "POST /api/previews/request",
  "POST /api/previews/condition",
  "POST /api/previews/variables",
];

test("every route that writes leaves an audit entry, under the name of who called it", async () => {
  const hook = { breaker_threshold: 0, signature: { scheme: "standard" } };
  const app = await startRunning({ hook }, { respond: () => 400 });
  await app.post(numbered(3));
  await app.reaches(Array(3).fill("dead_letter"));
  const [first, second, third] = (await app.ok("GET", "/api/deliveries")).items.map(({ id }) => id);
  const token = (await bootstrapAccess(app.ctx)).setupPath.split("=")[1];

  const covered = new Set(NOT_AUDITED);
  let caller = { name: "set-up link", options: { token: null } };
  async function write(route, body?, { id = "", query = "" } = {}) {
    const [method, path] = route.split(" ");
    const [{ last }] = await app.sql("select max(id) as last from audit_entries");
    const answer = await app.ok(method, path.replace(/\{\w+\}/, id) + query, body, caller.options);
    const entries = await app.sql("select distinct actor from audit_entries where id > $1", [last]);
    expect.soft(entries, route).toEqual([{ actor: caller.name }]);
    covered.add(route);
    return answer;
  }

  const email = "ann@example.com";
  await write("POST /api/setup", { token, email, password: PASSWORD });
  caller = { name: email, options: await signedIn(app, email) };
  await write("PUT /api/me/password", { current_password: PASSWORD, new_password: "another password" });
  const user = await write("POST /api/users", { email: "bob@example.com", role: "viewer", password: PASSWORD });
  await write("PATCH /api/users/{id}", { role: "operator" }, user);
  const ask = async () => ({ id: (await signInWithOidc(app.ctx, { iss: "i", sub: "s", email: user.email })).request });
  await write("DELETE /api/sign-in-requests/{id}", undefined, await ask());
  await write("POST /api/sign-in-requests/{id}/approve", undefined, await ask());
  await write("DELETE /api/users/{id}/link", undefined, user);
  await write("DELETE /api/users/{id}", undefined, user);
  await write("DELETE /api/tokens/{id}", undefined, await write("POST /api/tokens", { name: "t", role: "viewer" }));

  await write("POST /api/webhooks/test", { scope: "global", name: "hook" });
  await app.worker.stop();
  await write("POST /api/deliveries/{id}/replay", undefined, { id: first });
  await write("POST /api/deliveries/replay", { ids: [second] });
  const { job_id } = await write("POST /api/deliveries/discard", { ids: [third] });
  await write("DELETE /api/jobs/{id}", undefined, { id: job_id });
  await write("POST /api/emergency", { scope: "global", mode: "all" });
  await write("DELETE /api/emergency", undefined, { query: "?scope=global" });

  await app.post({ event: "sync.failed" });
  const [problem] = (await app.ok("GET", "/api/problems")).items;
  await write("POST /api/problems/{id}/acknowledge", undefined, problem);
  await write("POST /api/problems/{id}/close", undefined, problem);
  await write("DELETE /api/mutes/{id}", undefined, await write("POST /api/mutes", { text: "srv1", seconds: 60 }));

  Object.assign(app.ctx.settings, { TIERHOOK_BACKUP_DIR: tempDir() });
  await write("POST /api/backups");
  await write("DELETE /api/refusals");
  const [row] = await app.sql("insert into inbox (body, refusal) values ('', 'Not JSON.') returning id");
  await write("DELETE /api/inbox/{id}", undefined, row);

  const source = await write("POST /api/sources", { name: "nas", kind: "generic" });
  await write("PATCH /api/sources/{id}", { enabled: false }, source);
  await write("POST /api/sources/{id}/rotate", undefined, source);
  await write("DELETE /api/sources/{id}", undefined, source);

  const lane = { id: (await app.lane()).id };
  await write("PATCH /api/targets/{id}", { state: "paused" }, lane);
  await write("PATCH /api/targets/{id}", { timeout_seconds: 3 }, lane);
  await write("POST /api/targets/{id}/backfill", { filter: {} }, lane);
  await write("POST /api/targets/{id}/rotate-secret", undefined, lane);
  await write("POST /api/targets/{id}/rename", { name: "renamed" }, lane);
  await write("DELETE /api/targets/{id}", undefined, lane);

  const [account, pair, block] = [{ query: `?provider=gdrive&email=${email}` }, { id: "photos" }, { enabled: false }];
  const watch = await write("POST /api/watches", { name: "nightly", events: ["sync.*"], every_seconds: 60 });
  await write("PATCH /api/watches/{id}", { enabled: false }, watch);
  await write("DELETE /api/watches/{id}", undefined, watch);
  await write("POST /api/event-types", { type: "order.created" });
  await write("DELETE /api/event-types/{type}", undefined, { id: "order.created" });
  await write("POST /api/accounts", { provider: "gdrive", email });
  await write("POST /api/pairs", { uid: pair.id, label: "Photos", provider: "gdrive", account_id: email });
  await write("PATCH /api/pairs/{uid}", { label: "Pictures" }, pair);
  await write("PUT /api/webhooks", block);
  await write("PUT /api/accounts/webhooks", block, account);
  await write("PUT /api/pairs/{uid}/webhooks", block, pair);
  await write("PUT /api/config", "[webhooks]\nenabled = true");
  await app.sql("insert into managed_scopes values ('global')");
  await app.sql("update installation set config_version = config_version + 1");
  await write("POST /api/config/release");
  await write("DELETE /api/pairs/{uid}", undefined, pair);
  await write("DELETE /api/accounts", undefined, account);

  const writes = routes.filter(({ method }) => method !== "GET").map(({ method, path }) => `${method} ${path}`);
  expect([...covered].sort()).toEqual(writes.sort());
});
