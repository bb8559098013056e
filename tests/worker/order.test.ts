import { expect, test } from "vitest";
import { gate, idsOf, numbered, startRunning } from "@/tests/support/running";

const urgent = (event_id) => ({ event: "deletion.blocked", event_id });

test("no more requests are in flight than the lane's concurrency", async () => {
  let flying = 0;
  let most = 0;
  const respond = async () => {
    most = Math.max(most, ++flying);
    await new Promise((resolve) => setTimeout(resolve, 10));
    flying--;
    return 200;
  };
  const app = await startRunning({ hook: { concurrency: 3 } }, { respond });
  await app.post(numbered(40));
  await app.reaches(Array(40).fill("delivered"));
  expect(most).toBe(3);
});

test("a retry lets later events pass, but not in an ordered lane", async () => {
  const respond = ({ id, json }) => (id === "e1" && json.delivery.attempt < 3 ? 500 : 200);
  const app = await startRunning({ loose: {}, strict: { ordered: true, concurrency: 4 } }, { respond });
  await app.post([...numbered(3), urgent("p")]);
  await app.reaches(Array(8).fill("delivered"));

  expect(app.receiver.ids("/strict")).toEqual(["e0", "e1", "e1", "e1", "e2", "p"]);
  expect(app.receiver.ids("/loose").filter((id) => id !== "p")).toEqual(["e0", "e1", "e2", "e1", "e1"]);
});

test("an ordered lane goes on when its head becomes a dead letter", async () => {
  const respond = ({ id }) => (id === "e0" ? 500 : 200);
  const app = await startRunning({ hook: { ordered: true, max_attempts: 2 } }, { respond });
  await app.post(numbered(3));
  await app.reaches(["dead_letter", "delivered", "delivered"]);
  expect(app.receiver.ids()).toEqual(["e0", "e0", "e1", "e2"]);
});

test("a priority event passes the backlog in a slot of its own", async () => {
  const held = gate();
  const app = await startRunning(undefined, { respond: held.respond });
  await app.post(numbered(50));
  await expect.poll(() => app.receiver.ids()).toEqual(["e0"]);
  await app.post([urgent("p0"), urgent("p1")]);
  await expect.poll(() => app.receiver.ids()).toEqual(["e0", "p0"]);

  held.waiting.pop()(200);
  await expect.poll(() => app.receiver.ids()).toEqual(["e0", "p0", "p1"]);
  held.open();
  await app.reaches(Array(52).fill("delivered"));
});

test("the rate limit spaces the requests", async () => {
  const app = await startRunning({ hook: { rate_limit_per_second: 20, concurrency: 8 } });
  await app.post(numbered(8));
  await app.reaches(Array(8).fill("delivered"));
  const times = (await app.deliveries()).map(({ history }) => history[0].at);
  expect(times.at(-1) - times[0]).toBeGreaterThanOrEqual(7 * 50 - 25);
});

test("a batch goes when it is full or has waited, and is settled as a whole", async () => {
  let failures = 1;
  const app = await startRunning(
    { hook: { batch: { max_events: 3, max_wait_seconds: 0.5 } } },
    { respond: () => (failures-- > 0 ? 500 : 200) },
  );
  const batches = () => app.receiver.requests.map(({ json }) => idsOf(json.events));
  await app.post(numbered(3));
  await app.reaches(Array(3).fill("delivered"));
  expect(batches()).toEqual(Array(2).fill(["e0", "e1", "e2"]));
  expect(new Set(app.receiver.ids()).size).toBe(1);

  await app.post(numbered(4, { prefix: "f" }));
  await app.reaches(Array(7).fill("delivered"));
  expect(batches().slice(2)).toEqual([["f0", "f1", "f2"], ["f3"]]);
  const waited = await app.sql(
    "select finished_at - created_at >= interval '0.5 seconds' as long from finished_deliveries where event_seq = 7",
  );
  expect(waited).toEqual([{ long: true }]);
});

test("a batch never mixes scopes that send different headers", async () => {
  const app = await startRunning({ hook: { batch: { max_events: 10, max_wait_seconds: 0 } } });
  await app.ok("POST", "/api/pairs", { uid: "a", label: "A" });
  await app.ok("PUT", "/api/pairs/a/webhooks", { targets: [{ name: "hook", headers: { "X-Tenant": "a" } }] });
  await app.post(numbered(4).map((event, n) => ({ ...event, scope: { pair_id: n % 2 ? "a" : "b" } })));
  await app.reaches(Array(4).fill("delivered"));

  expect(app.receiver.requests.map(({ headers, json }) => [headers["x-tenant"], idsOf(json.events)])).toEqual([
    [undefined, ["e0", "e2"]],
    ["a", ["e1", "e3"]],
  ]);
});

test("a priority event's retry uses its own slot too", async () => {
  const held = gate();
  const app = await startRunning({ hook: { timeout_seconds: 600 } });
  app.receiver.respond = ({ id, json }) => {
    if (id !== "p") return held.respond();
    return json.delivery.attempt === 1 ? 503 : 200;
  };
  await app.post(numbered(4));
  await expect.poll(() => held.waiting.length).toBe(1);
  await app.post(urgent("p"));
  await app.reaches([...Array(4).fill("pending"), "delivered"]);
  held.open();
});
