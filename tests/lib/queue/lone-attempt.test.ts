import { expect, test } from "vitest";
import { gate, numbered, startRunning } from "@/tests/support/running";

const historyOf = async (app) => (await app.ok("GET", "/api/deliveries/1-1")).history;

test("a first attempt that arrives is stored in columns, and is in the history, also after a replay", async () => {
  const respond = () => new Promise((resolve) => setTimeout(resolve, 50, 204));
  const app = await startRunning(undefined, { respond });
  await app.post(numbered(1));
  await app.reaches(["delivered"]);

  expect(await app.sql("select history from finished_deliveries")).toEqual([{ history: [] }]);
  const [first] = await historyOf(app);
  expect(first).toMatchObject({ attempt: 1, status: 204 });
  expect(first.latency_ms).toBeGreaterThan(40);
  const sentAt = Date.parse(app.receiver.requests[0].json.delivery.sent_at);
  expect(Math.abs(Date.parse(first.at) - sentAt)).toBeLessThan(1000);

  await app.ok("POST", "/api/deliveries/1-1/replay", { resend: true });
  await expect.poll(() => historyOf(app)).toEqual([first, expect.objectContaining({ attempt: 2, status: 204 })]);
});

test("a first attempt that arrives after its delivery was given up is in the history", async () => {
  const held = gate();
  const app = await startRunning(undefined, { respond: held.respond });
  await app.post(numbered(1));
  await expect.poll(() => held.waiting.length).toBe(1);
  await app.configure({ other: {} });
  await app.reaches(["dead_letter"]);
  held.open();
  await app.reaches(["delivered"]);
  expect(await historyOf(app)).toMatchObject([{ attempt: 1, status: 200 }]);
});
