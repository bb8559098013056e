import { expect, test } from "vitest";
import { gate, idsOf, numbered, startRunning } from "@/tests/support/running";

test("a paused lane queues, sends nothing and ages nothing; a disabled one queues nothing", async () => {
  const app = await startRunning({ hook: { max_age_seconds: 600 }, witness: {} });
  const setState = async (state) => app.ok("PATCH", `/api/targets/${(await app.lane()).id}`, { state });
  await setState("paused");
  const events = numbered(3);
  await app.post(events);
  await app.reaches(Array(3).fill("delivered"), "witness");
  expect(app.receiver.ids("/hook")).toEqual([]);

  // As if the pause had begun an hour ago.
  await app.sql(`update lanes set paused_at = paused_at - interval '1 hour';
                 update waiting_deliveries set aged_from = aged_from - interval '1 hour'`);
  await setState("active");
  await app.reaches(Array(3).fill("delivered"), "hook");
  expect(app.receiver.ids("/hook")).toEqual(idsOf(events));

  await setState("disabled");
  expect((await app.post({ event: "pair.added" })).deliveries).toBe(1);
});

test("a target that fails shows as down with its cause, and mending its URL sends what it missed", async () => {
  const app = await startRunning(
    { hook: { breaker_threshold: 3, breaker_probe_seconds: 300 } },
    { respond: ({ path }) => (path === "/mended" ? 200 : 503) },
  );
  await app.post(numbered(2));
  const path = `/api/targets/${(await app.lane()).id}`;
  await expect
    .poll(() => app.ok("GET", path))
    .toMatchObject({
      health: "down",
      hold: { kind: "breaker" },
      reason: { category: "http_500", cause: "The receiver is unavailable (HTTP 503)." },
    });

  await app.ok("PATCH", path, { url: `${app.receiver.url}/mended` });
  await app.reaches(["delivered", "delivered"]);
  expect(await app.ok("GET", path)).toMatchObject({ health: "healthy", reason: null, backlog: { delivered: 2 } });
  expect((await app.ok("GET", `${path}/series?range=1h`)).total).toMatchObject({ delivered: 2, failed: 3 });
  expect(await app.ok("GET", "/metrics")).toContain(
    'tierhook_attempt_duration_seconds_count{target_key="global|hook"} 5',
  );
  expect((await app.ok("GET", "/api/status")).attention).toEqual([]);
});

const shown = async (app, name?) => app.ok("GET", `/api/targets/${(await app.lane(name)).id}`);

test("a success makes the other retries due, but does not use up the attempts of an event that always fails", async () => {
  const app = await startRunning({ hook: { retry_base_seconds: 600 } }, { respond: () => 503 });
  await app.post(numbered(2));
  await app.reaches(["retrying", "retrying"]);
  app.receiver.respond = ({ id }) => (id === "e0" ? 500 : 200);
  await app.post(numbered(1, { prefix: "f" }));
  await app.reaches(["retrying", "delivered", "delivered"]);

  // Another retry that is brought forward shows that the worker has looked at e0 again, and left it.
  app.receiver.respond = () => 503;
  await app.post(numbered(1, { prefix: "g" }));
  await app.reaches(["retrying", "delivered", "delivered", "retrying"]);
  app.receiver.respond = () => 200;
  await app.post(numbered(1, { prefix: "h" }));
  await app.reaches(["retrying", ...Array(4).fill("delivered")]);
  expect((await app.deliveries())[0].attempts).toBe(2);
  expect(await shown(app)).toMatchObject({
    health: "degraded",
    reason: { cause: "1 delivery from earlier will be tried again.", category: null },
  });
});

test("a receiver that hangs is degraded before the time-out, and its p95 is no more than its slowest try", async () => {
  const held = gate();
  const app = await startRunning({ hook: { timeout_seconds: 60 } }, { respond: held.respond });
  await app.post(numbered(1));
  await expect
    .poll(() => shown(app), { timeout: 30_000, interval: 250 })
    .toMatchObject({ health: "degraded", reason: { cause: "The receiver has not answered yet." } });
  held.open();
  await app.reaches(["delivered"]);
  const { health, last_day } = await shown(app);
  expect(health).toBe("healthy");
  expect(last_day.p95_ms).toBeLessThanOrEqual((await app.deliveries())[0].history[0].latency_ms);
});

test("refused payloads are not down, on the page or in a notice, and are past once a delivery arrives", async () => {
  const app = await startRunning(
    { hook: {}, broken: { events: ["pair.added"] }, alerts: { events: ["tierhook.target.down"] } },
    { respond: ({ path }) => ({ "/hook": 422, "/broken": 503 })[path] ?? 200 },
  );
  await app.post(numbered(4));
  await app.reaches(Array(4).fill("dead_letter"), "hook");
  expect(await shown(app)).toMatchObject({ health: "degraded", reason: { status: 422 } });
  await app.post({ event: "pair.added" });
  await app.reaches(["delivered"], "alerts");
  expect(await app.sql("select lane_id from problems where event = 'tierhook.target.down'")).toEqual([
    { lane_id: (await app.lane("broken")).id },
  ]);

  app.receiver.respond = () => 200;
  await app.post(numbered(1, { prefix: "f" }));
  await expect.poll(async () => (await shown(app)).reason.cause).toMatch(/^Deliveries arrive, but dead letters/);
});

test("failed probes leave a delivery as overdue as it was", async () => {
  const fields = { breaker_threshold: 1, breaker_probe_seconds: 0.1 };
  const app = await startRunning({ hook: fields }, { respond: () => 503, worker: false });
  await app.post(numbered(2));
  await app.sql("update waiting_deliveries set due_at = now() - interval '1 hour'");
  await app.startWorker();
  await app.reaches(["retrying", "retrying"]);
  expect((await shown(app)).backlog.oldest_due_seconds).toBeGreaterThan(3599);
});

test("a worker prunes what is past its retention", async () => {
  const app = await startRunning();
  await app.post(numbered(2));
  await app.reaches(["delivered", "delivered"]);
  await app.worker.stop();
  await app.sql(`update events set received_at = now() - interval '181 days' where event_id = 'e0';
                 update finished_deliveries set finished_at = now() - interval '181 days' where event_seq = 1`);
  await app.startWorker();
  await expect.poll(async () => idsOf((await app.ok("GET", "/api/events")).items)).toEqual(["e1"]);
  expect((await app.ok("GET", "/api/status")).totals.delivered).toBe(1);
});
