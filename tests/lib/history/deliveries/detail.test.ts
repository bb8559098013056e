import { expect, test } from "vitest";
import { explainFailure } from "@/lib/transport/explain-failure";
import { addToken } from "@/tests/support/access";
import { ago, openBreaker, startOutbox, target } from "@/tests/support/outbox";

const HISTORY = JSON.stringify([{ attempt: 1, at: 1700000000000, latency_ms: 12, status: 404, category: "http_400" }]);

test("each role sees its share of the request, and none a secret", async () => {
  const auth = { mode: "bearer", token: "the-token" };
  const app = await startOutbox([
    target("a", { url: "http://127.0.0.1:9/the-path", auth, headers: { "X-Key": "the-value" } }),
  ]);
  const data = '{"path":"the-file","n":9007199254740993}';
  const [id] = await app.seed([{ state: "retrying", attempts: 1, history: HISTORY }], { data });
  const as = async (role) => app.call("GET", `/api/deliveries/${id}`, undefined, { token: await addToken(app, role) });

  const admin = await as("admin");
  expect(admin.body.history).toMatchObject([
    { attempt: 1, at: "2023-11-14T22:13:20.000Z", status: 404, explanation: { cause: expect.stringContaining("404") } },
  ]);
  expect(admin.body.request).toMatchObject({
    url: "http://127.0.0.1:9/the-path",
    headers: { "X-Key": "the-value", Authorization: "Bearer <token>" },
    body: expect.stringContaining(data),
  });
  expect(JSON.parse(admin.body.request.body).delivery.attempt).toBe(2);
  expect(admin.text).not.toContain("the-token");

  const operator = await as("operator");
  expect(operator.body.request).toMatchObject({
    origin: "http://127.0.0.1:9",
    url: null,
    method: "POST",
    headers: { "X-Key": null, "Content-Type": "application/json", "Webhook-Id": expect.any(String) },
  });
  expect(operator.text.match(/the-\w+/g)).toEqual(["the-file"]);
  expect((await as("viewer")).text).not.toMatch(/the-\w+/);
});

test("an operator learns neither ntfy's topic nor a template's text from the body", async () => {
  const app = await startOutbox([
    target("a", { format: "ntfy", url: "http://127.0.0.1:9/the-topic" }),
    target("b", { format: "template", template: '{"token": "the-token"}' }),
  ]);
  const operator = { token: await addToken(app, "operator") };
  for (const id of await app.seed([{}, { lane: "b" }])) {
    expect((await app.delivery(id)).request.body).toMatch(/the-to/);
    const { body, text } = await app.call("GET", `/api/deliveries/${id}`, undefined, operator);
    expect(body.request.origin).toBe("http://127.0.0.1:9");
    expect(text).not.toMatch(/the-to/);
  }
});

test("it says why there is no request", async () => {
  const app = await startOutbox([target("a", { events: ["file.*"] })]);
  const [id] = await app.seed([{ state: "dead_letter" }]);
  expect(await app.delivery(id)).toMatchObject({
    request: null,
    no_request: expect.stringContaining("not among its events"),
  });
});

test("an expired delivery keeps its last cause, and a stopped one does not", () => {
  expect(explainFailure({ category: "expired", error_code: "connection_refused" }).cause).toMatch(
    /age\. The connection/,
  );
  expect(explainFailure({ category: "stopped", error_code: "timeout", status: 500 }).cause).toMatch(/^An emergency/);
});

test("a replay keeps the attempts, renews the allowance, and has an open breaker probe at once", async () => {
  const app = await startOutbox();
  await app.setLane("a", openBreaker());
  const old = { received_at: ago(9999) };
  const [id] = await app.seed([{ state: "dead_letter", attempts: 5, schema_version: 2, history: HISTORY }], old);
  const { status, body } = await app.call("POST", `/api/deliveries/${id}/replay`);
  expect([status, body]).toMatchObject([202, { id, state: "pending", attempts: 5, replays: 1, category: null }]);
  expect(await app.delivery(id)).toMatchObject({ schema_version: 2, history: [{ attempt: 1 }] });
  expect(
    await app.sql("select attempts_at_replay, aged_from > now() - interval '1 hour' as fresh from waiting_deliveries"),
  ).toEqual([{ attempts_at_replay: 5, fresh: true }]);
  expect(await app.sql("select name from lanes where next_probe_at <= now() and breaker_epoch = 1")).toEqual([
    { name: "a" },
  ]);
});

test("a replay takes dead and discarded ones, delivered ones only with resend, and two clicks count once", async () => {
  const app = await startOutbox();
  const states = ["pending", "retrying", "delivered", "discarded", "dead_letter"];
  const [pending, retrying, delivered, discarded, dead] = await app.seed(states.map((state) => ({ state })));
  const replay = async (id, body?) => (await app.call("POST", `/api/deliveries/${id}/replay`, body)).status;
  expect(await replay(pending, { resend: true })).toBe(409);
  expect(await replay(retrying)).toBe(409);
  expect(await replay(delivered)).toBe(409);
  expect(await replay(delivered, { resend: true })).toBe(202);
  expect(await replay(discarded)).toBe(202);
  expect((await Promise.all([replay(dead), replay(dead), replay(dead)])).sort()).toEqual([202, 409, 409]);
  expect(await replay("99-0")).toBe(404);
  expect(await app.sql("select from audit_entries where action = 'delivery.replay'")).toHaveLength(3);
});
