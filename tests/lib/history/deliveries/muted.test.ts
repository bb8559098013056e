import { expect, test } from "vitest";
import { startRunning } from "@/tests/support/running";

test("under a mute a problem's delivery says why it waits, another why it was discarded, and a replay sends that", async () => {
  const app = await startRunning({ phone: { format: "gotify" } });
  await app.ok("POST", "/api/mutes", { target: "phone", seconds: 3600 });
  await app.post([{ event: "sync.failed" }, { event: "pair.added" }]);
  const read = (id) => app.ok("GET", `/api/deliveries/${id}`);
  await expect.poll(() => read("1-1")).toMatchObject({ state: "pending", held: "mute" });
  await expect.poll(() => read("2-1")).toMatchObject({ state: "discarded", explanation: { cause: "It was muted." } });
  expect(await app.ok("GET", "/api/targets/1")).toMatchObject({ hold: { kind: "mute" }, reason: null });

  await app.ok("POST", "/api/deliveries/2-1/replay");
  await app.reaches(["pending", "delivered"]);
  expect(app.receiver.requests).toMatchObject([{ json: { title: "Pair added" } }]);
});
