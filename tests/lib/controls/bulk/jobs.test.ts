import { expect, test } from "vitest";
import { runJobStep } from "@/lib/controls/bulk/jobs";
import { pruneStep } from "@/lib/queue/prune";
import { startApp } from "@/tests/support/app";
import { startOutbox, target } from "@/tests/support/outbox";

const DEAD = { state: "dead_letter" };

test("a bulk replay touches what matched when it was asked for, and nothing replayed since", async () => {
  const app = await startOutbox();
  const [plain, again, otherLane, discarded] = await app.seed([
    DEAD,
    DEAD,
    { ...DEAD, lane: "b" },
    { state: "discarded" },
  ]);
  const filter = { target: await app.laneId("a") };
  expect(await app.ok("POST", "/api/deliveries/replay", { filter, dry_run: true })).toEqual({
    matched: 2,
    job_id: null,
  });
  const { status, body } = await app.call("POST", "/api/deliveries/replay", { filter });
  expect([status, body.matched]).toEqual([202, 2]);

  const [later] = await app.seed([DEAD]);
  await app.sql("update finished_deliveries set replays = 1 where slot = 1");
  await app.runJobs();
  const states = await Promise.all(
    [plain, again, otherLane, discarded, later].map(async (id) => (await app.delivery(id)).state),
  );
  expect(states).toEqual(["pending", "dead_letter", "dead_letter", "discarded", "dead_letter"]);
  expect(await app.ok("GET", `/api/jobs/${body.job_id}`)).toMatchObject({
    state: "done",
    matched: 2,
    done: 2,
    skipped: 1,
  });
});

test("a job goes oldest first, shows progress, and another process carries it on", async () => {
  const app = await startOutbox();
  await app.seedFinished(2500);
  const { job_id } = await app.ok("POST", "/api/deliveries/replay", { filter: {} });
  await runJobStep(app.ctx);
  expect(await app.ok("GET", `/api/jobs/${job_id}`)).toMatchObject({ state: "running", matched: 2500, done: 1000 });
  expect(await app.sql("select min(event_seq), max(event_seq) from waiting_deliveries")).toEqual([
    { min: 1, max: 1000 },
  ]);

  const other = await startApp({ DATABASE_URL: app.ctx.db.url }, app.ctx.keyring);
  await Promise.all([runJobStep(other.ctx), runJobStep(other.ctx)]);
  while (await runJobStep(other.ctx));
  expect(await app.totals()).toMatchObject({ pending: 2500, dead_letter: 0 });
  expect((await app.ok("GET", "/api/jobs?state=done")).items).toMatchObject([{ id: job_id, done: 2500, skipped: 0 }]);
  expect((await app.call("DELETE", `/api/jobs/${job_id}`)).status).toBe(409);
});

test("cancelling stops a job where it is, and a small job does not wait for a large one", async () => {
  const app = await startOutbox();
  await app.seedFinished(2500);
  const large = await app.ok("POST", "/api/deliveries/discard", { filter: {} });
  const small = await app.ok("POST", "/api/deliveries/replay", { ids: await app.seed([DEAD]) });
  await runJobStep(app.ctx);
  await runJobStep(app.ctx);
  expect((await app.ok("GET", `/api/jobs/${small.job_id}`)).state).toBe("done");
  expect((await app.call("DELETE", `/api/jobs/${large.job_id}`)).status).toBe(204);
  await app.runJobs();
  expect(await app.ok("GET", `/api/jobs/${large.job_id}`)).toMatchObject({ state: "cancelled", done: 1000 });
  expect(await app.totals()).toMatchObject({ discarded: 1000, dead_letter: 1500, pending: 1 });
  while (await pruneStep(app.ctx));
  expect(await app.sql("select from job_items")).toEqual([]);
});

test("a double click makes one job", async () => {
  const app = await startOutbox();
  await app.seedFinished(10);
  const click = () => app.ok("POST", "/api/deliveries/replay", { filter: { category: "http_500" } });
  const [first, second] = await Promise.all([click(), click()]);
  expect(second).toEqual(first);
  await app.runJobs();
  const third = await click();
  expect(await app.ok("GET", `/api/jobs/${third.job_id}`)).toMatchObject({ state: "done", matched: 0 });
  expect(await app.sql("select distinct replays from waiting_deliveries")).toEqual([{ replays: 1 }]);
});

test("ids take only those in a state that allows it", async () => {
  const app = await startOutbox();
  const seeded = await app.seed(["pending", "delivered", "discarded", "dead_letter"].map((state) => ({ state })));
  const ids = [...seeded, ...seeded, "77-0"];
  const count = async (kind, more = {}) =>
    (await app.ok("POST", `/api/deliveries/${kind}`, { ids, dry_run: true, ...more })).matched;
  expect([await count("discard"), await count("replay"), await count("replay", { resend: true })]).toEqual([1, 2, 3]);
  await app.ok("POST", "/api/deliveries/discard", { ids });
  await app.runJobs();
  expect(await app.totals()).toMatchObject({ pending: 1, delivered: 1, discarded: 2, dead_letter: 0 });
});

test("a search selects for a job what it selects for the list", async () => {
  const app = await startOutbox();
  await app.seed([DEAD, { ...DEAD, lane: "b" }], { type: "deletion.blocked" });
  await app.seed([DEAD, { ...DEAD, lane: "b" }]);
  const listed = await app.list({ q: "b" });
  expect((await app.ok("POST", "/api/deliveries/replay", { filter: { q: "b" } })).matched).toBe(3);
  await app.runJobs();
  expect((await app.list({ state: "pending" })).map(({ id }) => id)).toEqual(listed.map(({ id }) => id));
});

test("a request that is unclear starts nothing", async () => {
  const app = await startOutbox();
  const ids = await app.seed([DEAD]);
  const unclear = [
    undefined,
    {},
    { target: "1" },
    { filter: { targt: "1" } },
    { filter: { pair: "" } },
    { filter: { pair: null } },
    { filter: { state: "pending,delivered" } },
    { filter: { state: "delivered" } },
    { filter: {}, ids },
    { filter: {}, dryrun: true },
    { ids: [] },
    { ids, except: ids },
    { filter: {}, keep: true },
    { count_id: "1", dry_run: true },
    { count_id: "1", filter: {} },
    { ids: ["x"] },
  ];
  for (const kind of ["replay", "discard"]) {
    for (const body of unclear) {
      expect((await app.call("POST", `/api/deliveries/${kind}`, body)).status, JSON.stringify(body)).toBe(422);
    }
  }
  expect((await app.ok("GET", "/api/jobs")).items).toEqual([]);
});

test.each(["replay", "discard"])(
  "a confirmed %s takes the set that was counted, whatever has come since",
  async (kind) => {
    const app = await startOutbox();
    const send = (body, to = kind) => app.call("POST", `/api/deliveries/${to}`, body);
    const [spared] = await app.seed([DEAD, DEAD, { ...DEAD, lane: "b" }]);
    const count = async () => (await send({ filter: {}, except: [spared], dry_run: true, keep: true })).body;
    const [{ matched, count_id }, forgotten] = [await count(), await count()];
    const [later] = await app.seed([DEAD]);
    await app.runJobs();
    expect([matched, (await app.totals()).dead_letter, (await app.ok("GET", "/api/jobs")).items]).toEqual([2, 4, []]);

    expect((await send({ count_id }, kind === "replay" ? "discard" : "replay")).status).toBe(404);
    for (const { body } of await Promise.all([send({ count_id }), send({ count_id })])) expect(body.matched).toBe(2);
    await app.runJobs();
    expect((await app.list(DEAD)).map(({ id }) => id)).toEqual([later, spared]);
    expect(await app.sql("select from audit_entries where action like 'deliveries.%'")).toHaveLength(1);

    await app.sql("update jobs set created_at = now() - interval '3 hours'");
    expect((await send({ count_id: forgotten.count_id })).status).toBe(404);
    while (await pruneStep(app.ctx));
    expect(await app.sql("select from job_items union all select from jobs where state = 'counted'")).toEqual([]);
  },
);

test("a replay leaves out what could not be sent, also when a stop comes after the count", async () => {
  const app = await startOutbox();
  await app.seed([DEAD, { ...DEAD, lane: "b" }]);
  await app.seed([DEAD], { type: "deletion.blocked" });
  await app.ok("PATCH", `/api/targets/${await app.laneId("b")}`, { state: "disabled" });
  const { count_id, ...counted } = await app.ok("POST", "/api/deliveries/replay", {
    filter: {},
    dry_run: true,
    keep: true,
  });
  expect(counted).toMatchObject({ matched: 2, left_out: [{ count: 1, cause: 'The target "b" is disabled.' }] });
  expect(await app.ok("POST", "/api/deliveries/replay", { filter: {}, dry_run: true })).toEqual(counted);
  await app.ok("POST", "/api/emergency", { mode: "data" });
  const { matched, job_id } = await app.ok("POST", "/api/deliveries/replay", { count_id });
  expect(matched).toBe(1);
  await app.ok("POST", "/api/emergency", { mode: "all" });
  await app.runJobs();
  expect(await app.ok("GET", `/api/jobs/${job_id}`)).toMatchObject({ state: "done", done: 1, skipped: 1 });
  expect(await app.list({ ...DEAD, category: "http_500" })).toHaveLength(3);
});

test("a replay leaves out what was meant for a deleted pair's own URL, and takes what came after", async () => {
  const app = await startOutbox();
  await app.ok("POST", "/api/pairs", { uid: "u1", local_path: "/photos" });
  await app.ok("PUT", "/api/pairs/u1/webhooks", { targets: [target("a", { url: "http://127.0.0.1:9/own" })] });
  const [before] = await app.seed([DEAD], { pair_uid: "u1" });
  await app.ok("DELETE", "/api/pairs/u1");
  await app.seed([DEAD], { pair_uid: "u1" });
  const started = await app.ok("POST", "/api/deliveries/replay", { filter: {} });
  expect(started).toMatchObject({ matched: 1, left_out: [{ count: 1, cause: expect.stringContaining("deleted") }] });
  await app.runJobs();
  expect(await app.list(DEAD)).toMatchObject([{ id: before }]);
});

test("a discarded delivery has the time of the discard, and the audit entry its id", async () => {
  const app = await startOutbox();
  const ids = await app.seed([{ ...DEAD, finished_at: new Date(0) }]);
  const { job_id } = await app.ok("POST", "/api/deliveries/discard", { ids });
  await app.runJobs();
  expect((await app.delivery(ids[0])).finished_at).toBe((await app.ok("GET", `/api/jobs/${job_id}`)).finished_at);
  await app.ok("POST", `/api/deliveries/${ids[0]}/replay`);
  const [replayed, discarded] = (await app.ok("GET", "/api/audit")).items;
  expect([discarded.after.deliveries, replayed.after.delivery, replayed.before.delivery]).toEqual([
    ids,
    ids[0],
    undefined,
  ]);
});
