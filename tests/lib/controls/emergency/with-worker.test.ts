import { expect, test } from "vitest";
import { gate, idsOf, numbered, startRunning } from "@/tests/support/running";

test("a stop lets the request in flight finish, holds back the rest, and its filter replays them", async () => {
  const held = gate();
  const app = await startRunning({ hook: {}, witness: { events: ["pair.added"] } }, { respond: held.respond });
  await app.post(numbered(3));
  await expect.poll(() => held.waiting.length).toBe(1);

  await app.ok("POST", "/api/emergency", { scope: "global", mode: "data" });
  await app.post([...numbered(1, { prefix: "during" }), { event: "pair.added", event_id: "through" }]);
  // Once the worker knows of a later event, it knows of the stop.
  await expect.poll(() => app.receiver.ids("/witness")).toEqual(["through"]);
  held.open();
  await app.reaches(["delivered", "dead_letter", "dead_letter", "dead_letter", "delivered"], "hook");
  expect(app.receiver.ids("/hook")).toEqual(["e0", "through"]);

  const [{ stopped, filter }] = (await app.ok("GET", "/api/emergency")).items;
  expect(stopped).toBe(3);
  await app.ok("DELETE", "/api/emergency?scope=global");
  await app.ok("POST", "/api/deliveries/replay", { filter });
  await app.reaches(Array(5).fill("delivered"), "hook");
  expect(app.receiver.ids("/hook")).toEqual(["e0", "through", "e1", "e2", "during0"]);
});

test("neither a replay nor a test gets past a stop", async () => {
  const app = await startRunning();
  await app.ok("POST", "/api/emergency", { scope: "global", mode: "all" });
  await app.post(numbered(1));
  const [{ id }] = (await app.ok("GET", "/api/deliveries")).items;
  const sendTest = () => app.call("POST", "/api/webhooks/test", { name: "hook" });
  for (const { status, body } of [await app.call("POST", `/api/deliveries/${id}/replay`), await sendTest()]) {
    expect([status, body.detail]).toEqual([409, expect.stringContaining("emergency stop")]);
  }
  expect(app.receiver.ids()).toEqual([]);
  await app.ok("POST", "/api/emergency", { scope: "global", mode: "data", replace: true });
  expect((await sendTest()).body.ok).toBe(true);
});

test("resuming with a replay keeps an ordered lane's order, and overflows nothing", async () => {
  const app = await startRunning({ hook: { ordered: true, max_backlog: 5 } });
  await app.ok("POST", "/api/emergency", { scope: "global", mode: "all" });
  const [held, fresh] = [numbered(40), numbered(4, { prefix: "new" })];
  await app.post(held);
  await app.ok("DELETE", "/api/emergency?scope=global&replay=true");
  await app.post(fresh.slice(0, 2));
  await expect.poll(() => app.receiver.ids().length, { interval: 2 }).toBeGreaterThan(0);
  await app.post(fresh.slice(2));
  await app.reaches(Array(44).fill("delivered"));
  expect(app.receiver.ids()).toEqual(idsOf([...held, ...fresh]));
});

test("a stop or a pause does not wait for a save that is busy with another lane", async () => {
  const app = await startRunning({ hook: {}, other: {} }, { worker: false });
  const blocked = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
  let saved: Promise<unknown>;
  await app.ctx.db.transaction(async (tx) => {
    await tx.sql("select id from lanes where name = 'hook' for update");
    saved = app.configure({ other: {} });
    await expect.poll(() => app.sql(blocked)).toHaveLength(1);
    void app.ok("POST", "/api/emergency", { scope: "global", mode: "all" });
    void app.ok("PATCH", `/api/targets/${(await app.lane("other")).id}`, { state: "paused" });
    await expect.poll(async () => (await app.ok("GET", "/api/emergency")).items).toHaveLength(1);
    await expect.poll(() => app.lane("other")).toMatchObject({ state: "paused" });
  });
  await saved;
  await app.post(numbered(1));
  expect(await app.deliveries()).toMatchObject([{ name: "other", category: "stopped" }]);
});
