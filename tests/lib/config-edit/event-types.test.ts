import { expect, test } from "vitest";
import { startRunning } from "@/tests/support/running";

test("an event type can be removed once no target names it, and its events stay", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  const type = "order/payd";
  const remove = (name) => app.call("DELETE", `/api/event-types/${encodeURIComponent(name)}`);
  const isKnown = async () =>
    (await app.ok("GET", "/api/event-types?limit=1000")).items.some((one) => one.type === type);
  await app.post({ event: type });
  await app.configure({ hook: { events: [type] } });
  expect(await remove(type)).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining('"hook" at global') },
  });
  expect((await remove("sync.failed")).status).toBe(409);

  await app.configure({ hook: {} });
  expect((await remove(type)).status).toBe(204);
  expect(await isKnown()).toBe(false);
  expect((await remove(type)).status).toBe(404);
  expect((await app.ok("GET", `/api/events?event=${type}`)).items).toHaveLength(1);
  await app.post({ event: type });
  expect(await isKnown()).toBe(true);
});
