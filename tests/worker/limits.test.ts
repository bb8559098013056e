import { expect, onTestFinished, test, vi } from "vitest";
import { gate, numbered, startRunning } from "@/tests/support/running";
import { Settler } from "@/worker/settler";

test("a batch is full at max_backlog, and does not wait to overflow", async () => {
  const app = await startRunning({ hook: { max_backlog: 3, batch: { max_events: 10, max_wait_seconds: 3600 } } });
  await app.post(numbered(3));
  await app.reaches(Array(3).fill("delivered"));
  expect(app.receiver.requests).toHaveLength(1);
});

test("a lane that drops the newest writes its results at once, because they count as backlog until then", async () => {
  const soon = vi.spyOn(Settler.prototype, "soon");
  onTestFinished(() => soon.mockRestore());
  const app = await startRunning({ hook: { max_backlog: 1, overflow: "drop_newest" } });
  await app.post(numbered(1));
  await app.reaches(["delivered"]);
  expect(soon).toHaveBeenCalledWith(expect.anything(), true);
});

test("what was read ahead expires without waiting for its turn", async () => {
  const app = await startRunning({ hook: { rate_limit_per_second: 0.001 } });
  await app.post(numbered(1, { prefix: "first" }));
  await app.reaches(["delivered"]);
  await app.configure({ hook: { rate_limit_per_second: 0.001, max_age_seconds: 1.5 } });
  await app.post(numbered(2));
  await app.reaches(["delivered", "dead_letter", "dead_letter"]);
});

test("a receiver that hangs holds 32 MiB of events at most, and priority events still go", async () => {
  const held = gate();
  const app = await startRunning({ hook: { concurrency: 256, timeout_seconds: 600 } }, { respond: held.respond });
  for (const event of numbered(7, { data: { text: "x".repeat(7_000_000) } })) await app.post(event);
  await app.post({ event: "sync.failed", event_id: "p" });
  await expect.poll(() => app.receiver.ids().sort()).toEqual(["e0", "e1", "e2", "e3", "e4", "p"]);
  held.release();
  await expect.poll(() => app.receiver.ids()).toContain("e5");
  expect(app.receiver.ids()).not.toContain("e6");
  held.open();
  await app.reaches(Array(8).fill("delivered"));
});
