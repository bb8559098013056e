import { expect, test } from "vitest";
import { ago, openBreaker, startOutbox, target } from "@/tests/support/outbox";

const PAIR = { uid: "docs", label: "Documents", provider: "gdrive", account_id: "", local_path: "/docs" };
const OWN_URL = "http://127.0.0.1:9/own";

async function withPair(block?) {
  const app = await startOutbox();
  await app.ok("POST", "/api/pairs", PAIR);
  const savePair = (targets) => app.ok("PUT", "/api/pairs/docs/webhooks", { targets });
  if (block) await savePair(block);
  return { ...app, savePair };
}

test("a lane is listed from the moment its target is saved", async () => {
  const app = await withPair([{ name: "a", url: OWN_URL }]);
  const { items } = await app.ok("GET", "/api/targets");
  expect(items.map((lane) => lane.target_key)).toEqual(["pair:docs|a", "global|b", "global|a"]);
  expect(items[0]).toMatchObject({ scope_label: "Documents", origin: "http://127.0.0.1:9", health: "idle" });
});

test("removing a target dead-letters what waits, keeps it reachable, and adding it again revives the lane", async () => {
  const app = await startOutbox();
  const id = await app.laneId("a");
  const [gone, kept] = await app.seed([{ state: "retrying", attempts: 2 }, { lane: "b" }]);
  await app.ok("PATCH", `/api/targets/${id}`, { state: "paused" });
  expect((await app.call("DELETE", `/api/targets/${id}`)).status).toBe(204);

  expect(await app.delivery(gone)).toMatchObject({ state: "dead_letter", category: "target_removed", attempts: 2 });
  expect((await app.delivery(kept)).state).toBe("pending");
  expect((await app.ok("GET", "/api/targets")).items.map(({ name }) => name)).toEqual(["b"]);
  expect((await app.ok("GET", "/api/dead-letters")).items).toMatchObject([{ target_id: id, target_removed: true }]);
  expect(await app.lane("a")).toMatchObject({ removed: true, origin: null, target: null });
  expect((await app.call("PATCH", `/api/targets/${id}`, { state: "paused" })).status).toBe(409);

  await app.ok("PUT", "/api/webhooks", { targets: [target("a"), target("b")] });
  expect(await app.lane("a")).toMatchObject({ id, removed: false, state: "active", backlog: { dead_letter: 1 } });
});

test("switching a target off dead-letters its lane only once it fires nowhere", async () => {
  const app = await withPair([{ name: "a", enabled: true }]);
  const [id] = await app.seed([{}], { pair_uid: "docs" });
  await app.ok("PUT", "/api/webhooks", { targets: [target("a", { enabled: false })] });
  expect((await app.delivery(id)).state).toBe("pending");
  await app.savePair([]);
  expect(await app.delivery(id)).toMatchObject({ state: "dead_letter", category: "target_disabled" });
  expect(await app.lane("a")).toMatchObject({ fires: false, removed: false });
});

test("when only a url override goes, what waits moves to the inherited lane, due at once", async () => {
  const app = await withPair([{ name: "a", url: OWN_URL }]);
  const [id] = await app.seed([{ lane: "pair:docs|a", state: "retrying", due_at: ago(-3600) }], { pair_uid: "docs" });
  await app.savePair([]);
  const moved = await app.delivery(id);
  expect(moved).toMatchObject({ state: "retrying", target_key: "global|a" });
  expect(Date.parse(moved.next_attempt_at)).toBeLessThanOrEqual(Date.now());
  expect((await app.lane("a")).backlog.retrying).toBe(1);
  expect((await app.lane("pair:docs|a")).backlog.retrying).toBe(0);
});

test("nothing moves into a disabled lane", async () => {
  const app = await withPair([{ name: "a", url: OWN_URL }]);
  const [id] = await app.seed([{ lane: "pair:docs|a" }], { pair_uid: "docs" });
  await app.ok("PATCH", `/api/targets/${await app.laneId("a")}`, { state: "disabled" });
  await app.savePair([]);
  expect(await app.delivery(id)).toMatchObject({ state: "dead_letter", category: "target_disabled" });
});

test("deleting a pair removes its own lanes, and sends nothing of theirs elsewhere", async () => {
  const app = await withPair([{ name: "a", url: OWN_URL }]);
  const [id] = await app.seed([{ lane: "pair:docs|a" }], { pair_uid: "docs" });
  await app.ok("DELETE", "/api/pairs/docs");
  expect(await app.delivery(id)).toMatchObject({ category: "target_removed", target_key: "pair:docs|a" });
});

test("an edit at any level closes that target's breaker and no other; a new pair closes none", async () => {
  const app = await startOutbox();
  await app.setLane("a", openBreaker());
  await app.setLane("b", openBreaker());
  const [id] = await app.seed([{ state: "retrying", due_at: ago(-3600) }, { lane: "b" }]);
  await app.ok("POST", "/api/pairs", PAIR);
  expect((await app.lane("a")).health).toBe("down");

  await app.ok("PUT", "/api/pairs/docs/webhooks", { targets: [{ name: "a", headers: { "X-Tenant": "t" } }] });
  expect(await app.lane("a")).toMatchObject({ health: "degraded", breaker_opened_at: null, next_probe_at: null });
  expect(Date.parse((await app.delivery(id)).next_attempt_at)).toBeLessThanOrEqual(Date.now());
  expect((await app.lane("b")).health).toBe("down");
});
