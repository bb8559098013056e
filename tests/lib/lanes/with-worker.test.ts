import { expect, test } from "vitest";
import { idsOf, numbered, startRunning } from "@/tests/support/running";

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
