import { expect, test } from "vitest";
import { runJobStep } from "@/lib/controls/bulk/jobs";
import { runRewrites } from "@/lib/queue/rewrites/run";
import { idsOf, numbered, startRunning } from "@/tests/support/running";

/** More than two steps, so that a request and one step more leave some. */
const MANY = 4100;
const EVENTS = numbered(MANY, { scope: { pair_id: "docs" } });
const BATCHED = { batch: { max_events: 500, max_wait_seconds: 0.01 } };

async function withBacklog(fields = {}) {
  const app = await startRunning({ hook: { ...BATCHED, ...fields } }, { worker: false });
  for (let from = 0; from < MANY; from += 1000) await app.post(EVENTS.slice(from, from + 1000));
  const path = `/api/targets/${(await app.lane()).id}`;
  return {
    ...app,
    path,
    totals: async () => (await app.ok("GET", "/api/status")).totals,
    arrived: (at) =>
      app.receiver.requests.filter(({ path }) => path === at).flatMap(({ json }) => idsOf(json.events ?? [json])),
    /** Keeps workers from going on with the rewrites during `work`. */
    stalled: (work) =>
      app.ctx.db.transaction(async (tx) => {
        await tx.sql("set local idle_in_transaction_session_timeout = 0");
        await tx.sql("select id from rewrites for update");
        await work();
      }),
    giveOwnUrl: () =>
      app.ok("PUT", "/api/pairs/docs/webhooks", { targets: [{ name: "hook", url: `${app.receiver.url}/own` }] }),
  };
}

test("enabled again before its backlog has gone, a lane sends none of it, and keeps what is queued or replayed since", async () => {
  const app = await withBacklog();
  const [{ event_seq, slot }] = (await app.deliveries()).slice(-1);
  await app.ok("POST", "/api/deliveries/discard", { filter: { state: "pending", event_id: `e${MANY - 1}` } });
  await runJobStep(app.ctx);
  expect(await app.ok("PATCH", app.path, { state: "disabled" })).toMatchObject({ hold: { kind: "rewrite" } });
  await app.ok("PATCH", app.path, { state: "active" });
  await app.ok("POST", `/api/deliveries/${event_seq}-${slot}/replay`);
  await app.post([
    { event: "file.moved", event_id: "later" },
    { event: "sync.failed", event_id: "priority" },
  ]);
  await app.stalled(async () => {
    await app.startWorker();
    await expect.poll(() => app.arrived("/hook")).toEqual(["priority"]);
  });
  await expect.poll(app.totals).toMatchObject({ pending: 0, delivered: 3, dead_letter: MANY - 1 });
  expect(app.arrived("/hook")).toEqual(["priority", `e${MANY - 1}`, "later"]);
  expect((await app.ok("GET", app.path)).hold).toBeNull();
});

test("a stop that is lifted with a replay before it has gone through the backlog sends all of it, in order", async () => {
  const app = await withBacklog({ ordered: true });
  expect(await app.ok("POST", "/api/emergency", { mode: "data" })).toMatchObject({ counting: true });
  await app.post(numbered(1, { prefix: "during" }));
  const { headers } = await app.call("DELETE", "/api/emergency?replay=true");
  expect(headers.get("tierhook-counting")).toBe("true");
  await app.post(numbered(1, { prefix: "after" }));
  await app.startWorker();
  await expect.poll(app.totals, { timeout: 60_000 }).toMatchObject({ delivered: MANY + 2 });
  expect(app.arrived("/hook")).toEqual([...idsOf(EVENTS), "during0", "after0"]);
});

test("a stop that is lifted early still ends all that waited, and its filter matches all of it", async () => {
  const app = await withBacklog();
  await app.ok("POST", "/api/emergency", { mode: "all" });
  const { headers } = await app.call("DELETE", "/api/emergency");
  await app.post(numbered(1, { prefix: "after" }));
  const filter = Object.fromEntries(new URLSearchParams(headers.get("tierhook-replay-filter")));
  expect((await app.ok("POST", "/api/deliveries/replay", { filter, dry_run: true })).matched).toBe(MANY);
  expect(await app.totals()).toMatchObject({ pending: 1, dead_letter: MANY });
});

test("a backlog that moves goes out as it arrives, ahead of later events, and never to the old URL", async () => {
  const app = await withBacklog({ ordered: true });
  await app.giveOwnUrl();
  await app.post({ ...EVENTS[0], event_id: "later" });
  await app.stalled(async () => {
    await app.startWorker();
    await expect.poll(() => app.arrived("/own").length).toBe(2000);
  });
  await expect.poll(app.totals, { timeout: 60_000 }).toMatchObject({ delivered: MANY + 1 });
  expect(app.arrived("/own")).toEqual([...idsOf(EVENTS), "later"]);
});

test("disabling the lane that a backlog is moving into ends what has yet to arrive too", async () => {
  const app = await withBacklog();
  await app.giveOwnUrl();
  const [{ id }] = await app.sql("select id from lanes where scope = 'pair:docs'");
  for (const state of ["disabled", "active"]) await app.ok("PATCH", `/api/targets/${id}`, { state });
  while (await runRewrites(app.ctx));
  expect((await app.ok("GET", `/api/targets/${id}`)).backlog).toMatchObject({ pending: 0, dead_letter: MANY });
});

test("a target that is removed and added again starts without its backlog", async () => {
  const app = await withBacklog();
  await app.ok("DELETE", app.path);
  await app.configure({ hook: {} });
  await app.post(numbered(1, { prefix: "later" }));
  await app.startWorker();
  await expect.poll(app.totals).toMatchObject({ pending: 0, delivered: 1, dead_letter: MANY });
  expect(app.receiver.ids()).toEqual(["later0"]);
});

test("resuming writes no delivery, and an edit makes every retry due however many there are", async () => {
  const app = await withBacklog();
  await app.sql("update waiting_deliveries set state = 'retrying', due_at = now() + interval '1 hour'");
  const versions = () => app.sql("select distinct xmin::text from waiting_deliveries");
  const before = await versions();
  for (const state of ["paused", "active"]) await app.ok("PATCH", app.path, { state });
  expect(await versions()).toEqual(before);

  await app.configure({ hook: { timeout_seconds: 7 } });
  while (await runRewrites(app.ctx));
  expect(await app.sql("select from waiting_deliveries where due_at > now()")).toEqual([]);
});
