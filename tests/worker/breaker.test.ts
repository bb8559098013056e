import { expect, test, vi } from "vitest";
import { gate, idsOf, numbered, startRunning } from "@/tests/support/running";

const opens = (app) => expect.poll(async () => (await app.lane()).breaker_opened_at).not.toBeNull();
const attemptsOf = async (app) => (await app.deliveries()).map(({ attempts }) => attempts);

test("an open breaker spends no attempts, probes with each delivery in turn, and closes by itself", async () => {
  const fields = { breaker_threshold: 2, breaker_probe_seconds: 0.03, max_attempts: 2, retry_base_seconds: 600 };
  const app = await startRunning({ hook: fields }, { respond: () => 503 });
  await app.post(numbered(3));
  await expect.poll(() => app.receiver.requests.length).toBeGreaterThanOrEqual(6);
  expect(app.receiver.ids().slice(0, 3)).toEqual(["e0", "e1", "e2"]);
  expect(app.receiver.ids().slice(3, 6).sort()).toEqual(["e0", "e1", "e2"]);
  expect(await attemptsOf(app)).toEqual([1, 1, 0]);

  app.receiver.respond = () => 200;
  await app.reaches(Array(3).fill("delivered"));
  expect(await app.lane()).toMatchObject({ breaker_opened_at: null, failed_tries: 0 });
});

test("a receiver that was down for two days gets everything, with the default settings", async () => {
  const app = await startRunning({ hook: { retry_base_seconds: 5 } }, { respond: () => 503 });
  const events = numbered(40);
  await app.post(events);
  await opens(app);
  await app.worker.stop();
  await app.sql(
    "update waiting_deliveries set aged_from = aged_from - interval '2 days', created_at = now() - interval '2 days'",
  );
  await app.sql(
    "update lanes set breaker_opened_at = now() - interval '2 days', failed_probes = 580, next_probe_at = now()",
  );

  app.receiver.requests.length = 0;
  app.receiver.respond = () => 200;
  await app.startWorker();
  await app.reaches(Array(40).fill("delivered"));
  expect(app.receiver.ids().sort()).toEqual(idsOf(events).sort());
});

test("rejections of a payload do not open the breaker", async () => {
  const app = await startRunning({ hook: { breaker_threshold: 2 } }, { respond: () => 422 });
  await app.post(numbered(5));
  await app.reaches(Array(5).fill("dead_letter"));
  expect(await app.lane()).toMatchObject({ breaker_opened_at: null, failed_tries: 5 });
});

test("priority events get one free try per probe interval through an open breaker", async () => {
  const app = await startRunning(
    { hook: { breaker_threshold: 1, breaker_probe_seconds: 300 } },
    { respond: () => 503 },
  );
  await app.post(numbered(2));
  await opens(app);
  await app.post({ event: "sync.failed", event_id: "p0" });
  await app.reaches(["retrying", "pending", "retrying"]);
  expect(await attemptsOf(app)).toEqual([1, 0, 0]);

  await app.post({ event: "sync.failed", event_id: "p1" });
  await app.worker.stop();
  expect(app.receiver.ids()).toEqual(["e0", "p0"]);
});

test("a 429 that names no time holds the lane, spends no attempts, and the most urgent goes first", async () => {
  // A failure must be written and read again within one probe interval, also on a busy machine.
  const app = await startRunning({ hook: { breaker_probe_seconds: 2, max_attempts: 2 } }, { respond: () => 429 });
  await app.post([...numbered(30, { event: "sync.failed" }), { event: "deletion.blocked", event_id: "urgent" }]);
  const { requests } = app.receiver;
  await expect.poll(() => requests.length).toBeGreaterThanOrEqual(6);
  expect(app.receiver.ids().slice(2, 6)).toEqual(Array(4).fill("urgent"));
  expect(requests[5].at - requests[2].at).toBeGreaterThan(5300);
  app.receiver.respond = () => 200;
  await app.reaches(Array(31).fill("delivered"));
});

test.each([
  ["an edit", (app, fields) => app.configure({ hook: { ...fields, timeout_seconds: 9 } })],
  ["a successful test", (app) => app.ok("POST", "/api/webhooks/test", { scope: "global", name: "hook" })],
])("%s closes the breaker and makes the retries due", async (_name, act) => {
  const fields = { breaker_threshold: 1, breaker_probe_seconds: 300, retry_base_seconds: 600 };
  const app = await startRunning({ hook: fields }, { respond: () => 503 });
  await app.post(numbered(3));
  await opens(app);
  app.receiver.respond = () => 200;
  await act(app, fields);
  await app.reaches(Array(3).fill("delivered"));
});

test("an ordered lane probes with its head", async () => {
  const fields = { ordered: true, breaker_threshold: 1, breaker_probe_seconds: 0.02, retry_base_seconds: 600 };
  const app = await startRunning({ hook: fields });
  app.receiver.respond = () => (app.receiver.requests.length < 4 ? 503 : 200);
  await app.post(numbered(3));
  await app.reaches(Array(3).fill("delivered"));
  expect(app.receiver.ids()).toEqual(["e0", "e0", "e0", "e0", "e1", "e2"]);
  expect((await app.deliveries())[0].history.map(({ repeated }) => repeated)).toEqual([undefined, 2, undefined]);
});

test.each([
  ["a date", () => new Date(Date.now() + 2000).toUTCString(), 600],
  ["99999999, up to the cap", () => "99999999", 1],
])("Retry-After as %s holds the whole lane", async (_name, header, retry_max_seconds) => {
  const app = await startRunning({ hook: { retry_max_seconds } });
  app.receiver.respond = (_request, response) => {
    app.receiver.respond = () => 200;
    response.writeHead(429, { "retry-after": header() }).end();
  };
  await app.post(numbered(2));
  await app.reaches(["delivered", "delivered"]);
  const [first, second] = app.receiver.requests;
  expect(app.receiver.ids().sort()).toEqual(["e0", "e0", "e1"]);
  expect(second.at - first.at).toBeGreaterThanOrEqual(950);
});

test("closing the breaker makes due the retries that were not yet written", async () => {
  const held = gate();
  const fields = { concurrency: 3, breaker_threshold: 2, retry_base_seconds: 600 };
  const app = await startRunning({ hook: fields }, { respond: held.respond });
  await app.post(numbered(3));
  await expect.poll(() => held.waiting.length).toBe(3);
  const warn = vi.spyOn(app.ctx.log, "warn");
  const info = vi.spyOn(app.ctx.log, "info");
  await app.ctx.db.transaction(async (tx) => {
    await tx.sql("select id from lanes for update");
    held.release(503);
    held.release(503);
    await expect.poll(() => warn).toHaveBeenCalledWith(expect.anything(), "the breaker opened");
    held.open();
    await expect.poll(() => info).toHaveBeenCalledWith(expect.anything(), "requests succeed again");
  });
  await app.reaches(Array(3).fill("delivered"));
});
