import { expect, test } from "vitest";
import { idsOf, numbered, startRunning } from "@/tests/support/running";

const times = (count, state) => Array(count).fill(state);

test("a bulk replay sends only what matches, once and in order, even on a double click", async () => {
  const app = await startRunning({ hook: {}, other: {} }, { respond: () => 400 });
  const wanted = numbered(30, { prefix: "w", scope: { pair_id: "photos" } });
  await app.post([...wanted, ...numbered(5, { scope: { pair_id: "docs" } })]);
  await app.reaches(times(70, "dead_letter"));
  app.receiver.requests.length = 0;
  app.receiver.respond = () => 200;

  const filter = { target: String((await app.lane()).id), pair: "photos" };
  const click = () => app.ok("POST", "/api/deliveries/replay", { filter });
  const jobs = [...(await Promise.all([click(), click()])), await click()];
  for (const { job_id } of jobs)
    await expect.poll(async () => (await app.ok("GET", `/api/jobs/${job_id}`)).state).toBe("done");
  await app.reaches([...times(30, "delivered"), ...times(5, "dead_letter")], "hook");
  expect(app.receiver.ids()).toEqual(idsOf(wanted));

  const [{ id }] = (await app.ok("GET", "/api/deliveries?event_id=w0&state=delivered")).items;
  const { history, request } = await app.ok("GET", `/api/deliveries/${id}`);
  expect(history).toMatchObject([
    { attempt: 1, status: 400 },
    { attempt: 2, status: 200 },
  ]);
  expect(JSON.parse(request.body)).toMatchObject({ event_id: "w0", delivery: { attempt: 2 } });
});

test("a job that was started with no worker runs when one comes", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  await app.post(numbered(3));
  await app.ok("POST", "/api/emergency", { scope: "global", mode: "all" });
  await app.ok("DELETE", "/api/emergency?scope=global");
  await app.ok("POST", "/api/deliveries/replay", { filter: {} });
  await app.startWorker();
  await app.reaches(times(3, "delivered"));
});

test("a replay does not wait for the breaker's next probe", async () => {
  const app = await startRunning(
    { hook: { breaker_threshold: 1, breaker_probe_seconds: 300 } },
    { respond: () => 400 },
  );
  await app.post(numbered(1, { prefix: "dead" }));
  await app.reaches(["dead_letter"]);
  app.receiver.respond = () => 500;
  await app.post(numbered(1));
  await expect.poll(async () => (await app.ok("GET", "/api/targets")).items[0].hold?.kind).toBe("breaker");
  app.receiver.respond = () => 200;
  await app.ok("POST", "/api/deliveries/replay", { filter: {} });
  await app.reaches(times(2, "delivered"));
});

test("a replay for a removed or disabled target is refused, and its cause stays, until the target is back", async () => {
  const app = await startRunning({ hook: {} }, { respond: () => 400 });
  await app.post(numbered(1));
  await app.reaches(["dead_letter"]);
  app.receiver.respond = () => 200;
  const path = `/api/targets/${(await app.lane()).id}`;
  const [{ id }] = (await app.ok("GET", "/api/deliveries")).items;
  async function isRefused(words) {
    for (const [to, body] of [[`${id}/replay`], ["replay", { filter: {} }], ["replay", { ids: [id] }]]) {
      const answer = await app.call("POST", `/api/deliveries/${to}`, body);
      expect([answer.status, answer.body.detail]).toEqual([409, expect.stringContaining(words)]);
    }
    expect(await app.deliveries()).toMatchObject([{ state: "dead_letter", category: "http_400" }]);
  }
  await app.ok("PATCH", path, { state: "disabled" });
  await isRefused("is disabled. Enable it");
  await app.ok("DELETE", path);
  await isRefused("was removed. Add it again");
  await app.configure({ hook: { events: ["pair.added"] } });
  await isRefused("no longer gets this event");
  await app.configure({ hook: {} });
  await app.ok("POST", `/api/deliveries/${id}/replay`);
  await app.reaches(["delivered"]);
  expect(app.receiver.ids()).toEqual(["e0", "e0"]);
});
