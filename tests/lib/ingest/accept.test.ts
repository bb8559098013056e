import { expect, test } from "vitest";
import { roomOf } from "@/lib/base/room";
import { startApp } from "@/tests/support/app";
import { gate, numbered, startRunning } from "@/tests/support/running";

test("events are taken in under a new configuration while every ordinary connection is busy", async () => {
  const app = await startRunning(undefined, { worker: false });
  const held = gate();
  const transactions = Array.from({ length: 8 }, () => app.ctx.db.transaction(async () => held.respond()));
  await expect.poll(() => held.waiting.length).toBe(8);
  await app.ctx.db.hot.sql("update installation set config_version = config_version + 1");
  const { status } = await app.call("POST", "/api/events", numbered(1));
  held.open();
  await Promise.all(transactions);
  expect(status).toBe(202);
});

test("what comes in is taken off the room that pruning has freed, before that is measured again", async () => {
  const app = await startApp();
  const room = Object.assign(roomOf(app.ctx), { reusable: 150_000 });
  const post = () => app.ok("POST", "/api/events", { event: "note", data: { text: "x".repeat(100_000) } });
  await post();
  expect(room.reusable).toBeGreaterThan(49_000);
  expect(room.reusable).toBeLessThan(50_000);
  await post();
  expect(room.reusable).toBe(0);
});
