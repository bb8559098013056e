import { expect, test } from "vitest";
import { startRunning } from "@/tests/support/running";

test("every pair shows against every target, and those that nobody hears of come first", async () => {
  const targets = { phone: { events: ["deletion.blocked"] }, log: { events: ["sync.*"] } };
  const app = await startRunning(targets, { worker: false });
  const blocks = {
    a: {},
    b: { targets: [{ name: "phone", include_paths: false }] },
    c: { targets: [{ name: "phone", when: "data.count > 500" }] },
    d: { targets: [{ name: "phone", enabled: false }] },
    e: { targets: [{ name: "phone", when: 'event == "sync.failed"' }] },
  };
  for (const [uid, block] of Object.entries(blocks)) {
    await app.ok("POST", "/api/pairs", { uid, label: uid });
    await app.ok("PUT", `/api/pairs/${uid}/webhooks`, block);
  }
  const read = (query = "") => app.ok("GET", `/api/webhooks/coverage${query}`);
  const { items, ...totals } = await read();
  expect(totals).toMatchObject({ names: ["phone", "log"], matched: 5, told: { no: 2, perhaps: 1, yes: 2 } });
  const cells = items.map(({ uid, told, targets: [phone] }) => [
    uid,
    told,
    phone.state,
    phone.include_paths,
    phone.overridden_at,
  ]);
  expect(cells).toEqual([
    ["d", "no", "off", true, "pair:d"],
    ["e", "no", "passed_over", true, "pair:e"],
    ["c", "perhaps", "conditional", true, "pair:c"],
    ["a", "yes", "gets", true, null],
    ["b", "yes", "gets", false, "pair:b"],
  ]);

  const { next_cursor } = await read("?limit=3");
  expect((await read(`?cursor=${next_cursor}`)).items.map(({ uid }) => uid)).toEqual(["a", "b"]);
  expect((await read("?q=A&event=sync.failed")).items).toMatchObject([
    { told: "yes", targets: [{ state: "passed_over" }, { name: "log", state: "gets", health: "idle" }] },
  ]);
  await app.ok("PATCH", `/api/targets/${items[0].targets[0].target_id}`, { state: "disabled" });
  expect((await read()).told).toEqual({ no: 5, perhaps: 0, yes: 0 });
});
