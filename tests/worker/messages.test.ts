import { expect, test } from "vitest";
import { startApp } from "@/tests/support/app";
import { startRunning } from "@/tests/support/running";
import { startReceiver } from "@/tests/support/start-receiver";
import { startTestWorker } from "@/tests/support/worker";

test("min_level passes events over, and the event, the resolver and the preview say why", async () => {
  const app = await startRunning({ hook: { min_level: "problem" } }, { worker: false });
  await app.post([
    { event: "door.open", event_id: "low" },
    { event: "door.open", event_id: "high", level: "error" },
    { event: "conflict.resolved", event_id: "over" },
  ]);
  expect((await app.deliveries()).map(({ event_id }) => event_id)).toEqual(["high", "over"]);
  const reason = "its level is info, below the target's min_level of problem";
  expect((await app.ok("GET", "/api/events/low")).passed_over).toEqual([{ name: "hook", reason }]);

  const explain = (type) => app.ok("GET", `/api/webhooks/explain?event=${type}`);
  expect((await explain("pair.added")).event.passed_over).toEqual([{ name: "hook", reason }]);
  expect((await explain("door.open")).holds).toMatchObject([{ reason: "only if its level is at least problem" }]);
  expect(await explain("sync.failed")).toMatchObject({ holds: [], event: { targets: [{ name: "hook" }] } });
  const draft = { target: { min_level: "problem" }, event_id: "low" };
  expect((await app.ok("POST", "/api/previews/request", draft)).below_level).toBe(reason);
});

test("under TIERHOOK_PUBLIC_URL, a message with no link of its own opens its event's page", async () => {
  const app = await startApp({ TIERHOOK_PUBLIC_URL: "https://hooks.example.com/" });
  const receiver = await startReceiver();
  await startTestWorker(app);
  const phone = { name: "phone", url: `${receiver.url}/phone`, format: "ntfy", events: ["*"] };
  await app.ok("PUT", "/api/webhooks", { targets: [phone] });
  await app.ok("POST", "/api/events", [
    { event: "door.open", event_id: "a:1" },
    { event: "door.shut", link: "https://nas.lan/door" },
  ]);
  await expect
    .poll(() => receiver.requests.map(({ json }) => json.click))
    .toEqual(["https://hooks.example.com/events?open=a%3A1", "https://nas.lan/door"]);
});
