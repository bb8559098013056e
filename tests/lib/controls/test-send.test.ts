import { expect, test } from "vitest";
import { addToken } from "@/tests/support/access";
import { startRunning } from "@/tests/support/running";

const send = (app, body, options?) => app.call("POST", "/api/webhooks/test", body, options);

test("a test is sent once, as the target is in that scope, and leaves no delivery", async () => {
  const app = await startRunning({ hook: { events: ["sync.*"], enabled: false } });
  await app.ok("POST", "/api/pairs", { uid: "a", label: "Photos" });
  await app.ok("PUT", "/api/pairs/a/webhooks", { targets: [{ name: "hook", headers: { "X-Tenant": "a" } }] });

  expect((await send(app, { scope: "pair:a", name: "hook" })).body).toMatchObject({
    ok: true,
    status: 200,
    error: null,
  });
  expect(app.receiver.requests).toMatchObject([
    { headers: { "x-tenant": "a" }, json: { event: "webhook.test", scope: { pair_id: "a", pair_label: "Photos" } } },
  ]);
  expect(await app.sql("select from events union all select from test_sends")).toEqual([]);
});

test("a failed test says why, and is not tried again", async () => {
  const app = await startRunning({ hook: {}, closed: { url: "http://127.0.0.1:1/" } }, { respond: () => 500 });
  expect((await send(app, { name: "hook" })).body).toMatchObject({ ok: false, status: 500, error: "http_500" });
  expect((await send(app, { name: "closed" })).body).toMatchObject({
    ok: false,
    status: null,
    category: "network_error",
    explanation: { cause: expect.stringContaining("refused") },
  });
  expect(app.receiver.requests).toHaveLength(1);
  expect((await send(app, { name: "nobody" })).status).toBe(404);
});

test("only an admin tests a target that is not saved", async () => {
  const app = await startRunning();
  const target = { name: "new", url: `${app.receiver.url}/new`, events: ["*"], auth: { mode: "bearer", token: "t0" } };
  const token = await addToken(app, "operator");
  expect((await send(app, { target }, { token })).status).toBe(403);
  expect((await send(app, { target })).body.ok).toBe(true);
  expect(app.receiver.requests).toMatchObject([{ path: "/new", headers: { authorization: "Bearer t0" } }]);
});

test("with no worker the answer is 503, also while a dead one's lease runs", async () => {
  const app = await startRunning(undefined, { worker: false });
  expect(await send(app, { name: "hook" })).toMatchObject({ status: 503, body: { code: "no_worker" } });
  await app.sql(
    "insert into workers (id, host, pid, version, lease_until) values (gen_random_uuid(), 'h', 1, '1', 'infinity')",
  );
  expect(await send(app, { name: "hook" })).toMatchObject({ status: 503, body: { code: "no_worker" } });
});
