import { expect, test } from "vitest";
import { startOutbox, target } from "@/tests/support/outbox";
import { idsOf, numbered, startRunning } from "@/tests/support/running";

test("a new target gets what it wants of the stored events, in order, and once however often that is asked", async () => {
  const app = await startRunning({ old: { events: ["file.deleted"] } });
  const wanted = numbered(3, { data: { size: 9 } });
  await app.post([...wanted, { event: "file.uploaded", data: { size: 1 } }, { event: "sync.failed" }]);
  await app.configure({ fresh: { events: ["file.*"], when: "data.size > 5", ordered: true } });
  const { id } = await app.lane("fresh");
  const ask = (body) => app.ok("POST", `/api/targets/${id}/backfill`, body);
  expect((await app.ok("GET", "/api/events/e0")).missed_by).toEqual([
    { id: String(id), name: "fresh", scope_label: null },
  ]);
  expect(await ask({ filter: {}, dry_run: true })).toMatchObject({ matched: 3, job_id: null });
  expect((await ask({ filter: { q: "e1", unwanted: "true" }, dry_run: true })).matched).toBe(1);

  const counts = await Promise.all([1, 2].map(() => ask({ filter: {}, dry_run: true, keep: true })));
  const jobs = await Promise.all([...counts, ...counts].map(({ count_id }) => ask({ count_id })));
  const stateOf = async ({ job_id }) => (await app.ok("GET", `/api/jobs/${job_id}`)).state;
  await expect.poll(() => Promise.all(jobs.map(stateOf))).toEqual(Array(4).fill("done"));
  await app.reaches(Array(3).fill("delivered"));
  expect(app.receiver.ids()).toEqual(idsOf(wanted));
  expect((await ask({ filter: {} })).matched).toBe(0);
  expect((await app.ok("GET", "/api/events/e0")).missed_by).toEqual([]);
  expect((await app.ok("GET", "/api/events?unwanted=false")).items).toHaveLength(3);
});

test("a pair that keeps its events back does so in a backfill, also once it is deleted", async () => {
  const app = await startOutbox([target("a", { events: ["sync.failed"] })]);
  const blocks = {
    open: {},
    off: { enabled: false },
    gone: { enabled: false },
    own: { targets: [{ name: "a", url: "http://127.0.0.1:9/own" }] },
  };
  for (const [uid, block] of Object.entries(blocks)) {
    await app.ok("POST", "/api/events", { event: "file.uploaded", event_id: uid, scope: { pair_id: uid } });
    await expect.poll(async () => (await app.call("PUT", `/api/pairs/${uid}/webhooks`, block)).status).toBe(200);
  }
  for (const uid of ["gone", "own"]) await app.ok("DELETE", `/api/pairs/${uid}`);
  await app.ok("PUT", "/api/webhooks", { targets: [target("a"), target("b")] });
  const path = `/api/targets/${await app.laneId("a")}/backfill`;

  await app.ok("POST", "/api/emergency", { mode: "all" });
  expect(await app.ok("POST", path, { filter: {} })).toMatchObject({ matched: 0, left_out: [{ count: 1 }] });
  await app.ok("DELETE", "/api/emergency?scope=global");
  const { count_id } = await app.ok("POST", path, { filter: {}, dry_run: true, keep: true });
  expect((await app.call("POST", `/api/targets/${await app.laneId("b")}/backfill`, { count_id })).status).toBe(404);
  await app.ok("POST", path, { count_id });
  await app.runJobs();
  expect((await app.list()).map(({ event_id }) => event_id)).toEqual(["open"]);
});
