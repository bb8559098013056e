import { expect, test } from "vitest";
import { idsOf, numbered, startRunning } from "@/tests/support/running";

test("a backlog arrives once, in order, and the counts equal the rows", async () => {
  const app = await startRunning({ hook: {}, wide: { concurrency: 8 } });
  const events = numbered(900);
  await app.post(events);
  await app.reaches(Array(1800).fill("delivered"));

  expect(app.receiver.ids("/hook")).toEqual(idsOf(events));
  expect(app.receiver.ids("/wide").sort()).toEqual(idsOf(events).sort());
  expect(await app.sql("select state, sum(count)::int from lane_tallies group by 1 having sum(count) <> 0")).toEqual([
    { state: "delivered", sum: 1800 },
  ]);
  expect(await app.sql("select sum(delivered)::int from lane_stats group by span_seconds")).toEqual(
    Array(3).fill({ sum: 1800 }),
  );
});

test("each answer leads to its outcome", async () => {
  const cases = {
    204: ["delivered", 1, null],
    302: ["dead_letter", 1, "http_300"],
    404: ["dead_letter", 1, "http_400"],
    408: ["dead_letter", 3, "http_400"],
    410: ["dead_letter", 1, "gone"],
    503: ["dead_letter", 3, "http_500"],
  };
  const retryAny = { 204: 1, 302: 3, 404: 3, 408: 3, 410: 1, 503: 3 };
  const fields = { max_attempts: 3, breaker_threshold: 0 };
  const app = await startRunning(
    { hook: fields, any: { ...fields, retry_on: "any" } },
    { respond: ({ id }) => Number(id) },
  );
  await app.post(Object.keys(cases).map((event_id) => ({ event: "file.moved", event_id })));
  await expect.poll(async () => (await app.states()).join()).not.toMatch(/pending|retrying/);

  const byId = async (name, value) =>
    Object.fromEntries((await app.deliveries(name)).map((row) => [row.last_status, value(row)]));
  expect(await byId("hook", ({ state, attempts, category }) => [state, attempts, category])).toEqual(cases);
  expect(await byId("any", ({ attempts }) => attempts)).toEqual(retryAny);
});

test("a retry tells the receiver its number, and the history keeps every attempt", async () => {
  const app = await startRunning(undefined, { respond: ({ json }) => (json.delivery.attempt < 3 ? 500 : 200) });
  await app.post(numbered(1));
  await app.reaches(["delivered"]);

  const [delivery] = await app.deliveries();
  expect(delivery).toMatchObject({ attempts: 3, last_status: 200, category: null });
  expect(delivery.history.map(({ attempt, status, category }) => [attempt, status, category])).toEqual([
    [1, 500, "http_500"],
    [2, 500, "http_500"],
    [3, 200, undefined],
  ]);
});

test("a refused connection and a missing variable are retried, and nothing goes without its credential", async () => {
  const slow = { retry_base_seconds: 600 };
  const app = await startRunning({
    closed: { url: "http://127.0.0.1:1/", ...slow },
    secret: { auth: { mode: "bearer", token_env: "NOT_SET_ANYWHERE" }, ...slow },
  });
  await app.post(numbered(1));
  await app.reaches(["retrying", "retrying"]);

  expect((await app.deliveries()).map(({ category }) => category)).toEqual(["network_error", "secret_unavailable"]);
  expect(app.receiver.requests).toEqual([]);
  await expect
    .poll(() => app.sql("select missing_secrets from workers"))
    .toEqual([{ missing_secrets: [{ target_key: "global|secret", source: "NOT_SET_ANYWHERE" }] }]);
});

test("a delivery past its maximum age is a dead letter, though its retry is far off", async () => {
  const app = await startRunning({ hook: { retry_base_seconds: 600, max_age_seconds: 60 } }, { respond: () => 500 });
  await app.post(numbered(2));
  await app.reaches(["retrying", "retrying"]);
  await app.sql("update waiting_deliveries set aged_from = now() - interval '61 seconds' where event_seq = 1");

  await app.reaches(["dead_letter", "retrying"]);
  expect((await app.deliveries())[0]).toMatchObject({ category: "expired", attempts: 1, last_status: 500 });
});

test("a target that hangs on every request delays no other", async () => {
  const app = await startRunning(
    { hung: { concurrency: 16, timeout_seconds: 120 }, hook: {} },
    { respond: ({ path }) => (path === "/hung" ? undefined : 200) },
  );
  await app.post(numbered(200));
  await app.reaches(Array(200).fill("delivered"), "hook");
  expect(app.receiver.ids("/hung")).toHaveLength(16);
  expect(await app.states("hung")).toEqual(Array(200).fill("pending"));
});

test("an event of 50,000 paths reaches three targets, each in its own shape", async () => {
  const app = await startRunning({ cut: {}, none: { include_paths: false }, all: { max_files_per_event: 100000 } });
  const uploaded = Array.from({ length: 50000 }, (_, n) => `photos/2026/holiday/IMG_${n}.jpg`);
  await app.post({ event: "sync.completed", data: { uploaded: 50000, files: { uploaded } } });
  await app.reaches(Array(3).fill("delivered"));

  const data = (path) => app.receiver.requests.find((request) => request.path === path).json.data;
  expect(data("/cut").files.uploaded).toEqual(uploaded.slice(0, 100));
  expect(data("/none")).toEqual({ uploaded: 50000 });
  expect(data("/all")).toMatchObject({ uploaded: 50000, files_truncated: true });
  expect((await app.deliveries("all"))[0].history[0].note).toContain("1 MiB");
});
