import { expect, test } from "vitest";
import { startOutbox } from "@/tests/support/outbox";
import { gate, idsOf, numbered, startRunning } from "@/tests/support/running";

const filter = { state: "pending,retrying" };

test("a discard of what waits takes what was counted, and no other lane's or later delivery", async () => {
  const app = await startOutbox();
  const ids = await app.seed([{}, { state: "retrying" }, { lane: "b" }, { state: "dead_letter" }]);
  const count = (more) => app.ok("POST", "/api/deliveries/discard", { dry_run: true, ...more });
  expect((await count({ filter: { ...filter, category: "gone" } })).matched).toBe(0);
  const { matched, count_id } = await count({ filter: { ...filter, target: await app.laneId("a") }, keep: true });
  expect(matched).toBe(2);
  ids.push(...(await app.seed([{}])));
  await app.ok("POST", "/api/deliveries/discard", { count_id });
  await app.runJobs();
  const states = await Promise.all(ids.map(async (id) => (await app.delivery(id)).state));
  expect(states).toEqual(["discarded", "discarded", "pending", "dead_letter", "pending"]);
  expect(await app.totals()).toMatchObject({ pending: 2, retrying: 0, discarded: 2 });
});

test("the worker drops what it had read ahead, a request in flight ends as it ends, and the rest can be replayed", async () => {
  const held = gate();
  const app = await startRunning(
    { hook: { ordered: true }, witness: { events: ["pair.added"] } },
    { respond: held.respond },
  );
  await app.post(numbered(4));
  await expect.poll(() => held.waiting.length).toBe(1);
  await app.ok("POST", "/api/deliveries/discard", { filter });
  await app.reaches(Array(4).fill("discarded"));
  await app.post({ event: "pair.added", event_id: "later" });
  // Once the worker knows of a later event, it knows of the discard.
  await expect.poll(() => app.receiver.ids("/witness")).toEqual(["later"]);
  held.open();
  await app.reaches(["delivered", "discarded", "discarded", "discarded", "delivered"], "hook");
  await app.ok("POST", "/api/deliveries/replay", { filter: { state: "discarded" } });
  await expect.poll(() => app.receiver.ids("/hook")).toEqual(["e0", "later", ...idsOf(numbered(4)).slice(1)]);
});
