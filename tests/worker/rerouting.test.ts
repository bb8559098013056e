import { expect, test } from "vitest";
import { gate, numbered, startRunning } from "@/tests/support/running";

const far = { retry_base_seconds: 600, breaker_threshold: 0 };

test("a retry goes to the mended URL, in the version that it was queued with", async () => {
  const app = await startRunning({ hook: far }, { respond: ({ path }) => (path === "/new" ? 200 : 500) });
  await app.post(numbered(1));
  await app.reaches(["retrying"]);
  await app.configure({ hook: { url: `${app.receiver.url}/new`, schema_version: 2 } });
  await app.post(numbered(1, { prefix: "f" }));
  await app.reaches(["delivered", "delivered"]);

  const sent = (id) => app.receiver.requests.findLast((request) => request.id === id).json;
  expect(sent("e0")).toMatchObject({ schema_version: 1, event_id: "e0" });
  expect(sent("f0")).toMatchObject({ type: "file.uploaded", id: "f0" });
});

test.each([
  ["an open breaker", { breaker_threshold: 1, breaker_probe_seconds: 300 }],
  ["the head of an ordered lane", { ...far, ordered: true }],
])("deliveries move to a pair's own URL, also from behind %s", async (_name, fields) => {
  const app = await startRunning({ hook: fields }, { respond: ({ path }) => (path === "/pair" ? 200 : 500) });
  await app.ok("POST", "/api/pairs", { uid: "a", label: "A" });
  await app.post([...numbered(3), ...numbered(2, { prefix: "a", scope: { pair_id: "a" } })]);
  await app.ok("PUT", "/api/pairs/a/webhooks", { targets: [{ name: "hook", url: `${app.receiver.url}/pair` }] });

  await expect
    .poll(async () => (await app.deliveries()).slice(3))
    .toMatchObject(Array(2).fill({ state: "delivered", target_key: "pair:a|hook" }));
  expect(app.receiver.ids("/pair")).toEqual(["a0", "a1"]);
});

test.each([
  ["its events", { events: ["sync.*"] }],
  ["its condition", { when: "data.size > 100" }],
])("a delivery that a target no longer wants, by %s, is a dead letter", async (_name, change) => {
  const app = await startRunning({ hook: far }, { respond: () => 500 });
  await app.post(numbered(1, { data: { size: 1 } }));
  await app.reaches(["retrying"]);
  await app.configure({ hook: { ...far, ...change } });
  await app.reaches(["dead_letter"]);
  expect(await app.deliveries()).toMatchObject([{ category: "target_disabled", attempts: 1 }]);
});

test("removing a target stops what was read ahead, and a request in flight that arrives counts as delivered", async () => {
  const held = gate();
  const app = await startRunning(undefined, { respond: held.respond });
  await app.post(numbered(3));
  await expect.poll(() => held.waiting.length).toBe(1);
  await app.configure({ other: {} });
  expect(await app.states()).toEqual(Array(3).fill("dead_letter"));

  await app.post(numbered(1, { prefix: "f" }));
  await expect.poll(() => held.waiting.length).toBe(2);
  held.open();
  await app.reaches(["delivered", "dead_letter", "dead_letter", "delivered"]);
  expect(app.receiver.ids("/hook")).toEqual(["e0"]);
});

test("a delivery that reaches a removed lane later becomes a dead letter", async () => {
  const app = await startRunning({ hook: { events: ["sync.*"] }, other: { events: ["sync.*"] } });
  await app.post(numbered(1));
  await app.configure({ other: { events: ["sync.*"] } });
  await app.sql(
    "insert into waiting_deliveries (event_seq, slot, lane_id, schema_version, priority) values (1, 1, $1, 1, false)",
    [(await app.lane()).id],
  );
  await app.reaches(["dead_letter"]);
  expect(await app.deliveries()).toMatchObject([{ category: "target_removed" }]);
});

test.each([
  ["paused", { state: "paused" }],
  ["failing", {}],
])(
  "a %s ordered backlog keeps its order when a pair gets its own URL, and when that goes again",
  async (_how, patch) => {
    const app = await startRunning({ hook: { ...far, ordered: true } }, { respond: () => 500 });
    const ofPair = (count, prefix) => numbered(count, { prefix, scope: { pair_id: "a" } });
    const setUrl = (...targets) => app.ok("PUT", "/api/pairs/a/webhooks", { targets });
    const setLane = async (key, fields) => {
      const [{ id }] = await app.sql("select id from lanes where target_key = $1", [key]);
      await app.ok("PATCH", `/api/targets/${id}`, fields);
    };
    const taken = [];
    const takeOnlyAt = (open) => {
      app.receiver.respond = ({ path, id }) => (path === open && taken.push(id) ? 200 : 500);
    };
    await app.ok("POST", "/api/pairs", { uid: "a", label: "A", local_path: "/a" });

    takeOnlyAt("/pair");
    await setLane("global|hook", patch);
    await app.post([...ofPair(5, "a"), ...numbered(1)]);
    await setUrl({ name: "hook", url: `${app.receiver.url}/pair` });
    await app.post(ofPair(1, "b"));
    await expect.poll(() => taken.length).toBe(6);
    expect(taken.splice(0)).toEqual(["a0", "a1", "a2", "a3", "a4", "b0"]);
    await expect.poll(async () => (await app.states()).filter((state) => state === "delivered").length).toBe(6);

    await setLane("global|hook", { state: "paused" });
    takeOnlyAt("/hook");
    await setLane("pair:a|hook", patch);
    await app.post(ofPair(3, "c"));
    await setUrl();
    await app.post(ofPair(1, "d"));
    await app.sql("update waiting_deliveries set due_at = now() where event_seq = 6");
    await setLane("global|hook", { state: "active" });
    await expect.poll(() => taken).toEqual(["e0", "c0", "c1", "c2", "d0"]);
  },
);
