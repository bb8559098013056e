import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { pruneStep, sweepUnused } from "@/lib/queue/prune";
import { requeue } from "@/lib/queue/revise";
import { ago, DAY, startOutbox, target } from "@/tests/support/outbox";

const LONG_AGO = ago(40 * DAY);
const expired = (state) => ({ state, finished_at: LONG_AGO });

async function start() {
  const app = await startOutbox([target("a")], { TIERHOOK_RETENTION_DAYS: "30" });
  return {
    ...app,
    old: (event_id, deliveries) => app.seed(deliveries, { event_id, received_at: LONG_AGO }),
    events: async () => (await app.ok("GET", "/api/events")).items.map(({ event_id }) => event_id).reverse(),
    async prune() {
      while (await pruneStep(app.ctx));
    },
  };
}

test("deliveries go by when they finished, an event with its last one, and nothing that waits or is dead", async () => {
  const app = await start();
  await app.old("gone", ["delivered", "discarded"].map(expired));
  await app.old("dead", ["delivered", "dead_letter"].map(expired));
  await app.old("waits", [expired("delivered"), { state: "retrying", aged_from: LONG_AGO }]);
  await app.old("finished-late", [expired("delivered"), { state: "delivered", finished_at: ago(29 * DAY) }]);
  await app.seed([], { event_id: "unwanted-old", received_at: ago(8 * DAY) });
  await app.seed([], { event_id: "unwanted-new", received_at: ago(6 * DAY) });
  await app.prune();
  expect(await app.events()).toEqual(["dead", "waits", "finished-late", "unwanted-new"]);
  expect(await app.totals()).toEqual({ pending: 0, retrying: 1, delivered: 1, dead_letter: 1, discarded: 0 });
});

test("it works in batches, and gets past old events that must stay", async () => {
  const app = await start();
  await app.seedFinished(1200, { at: ago(41 * DAY) });
  await app.sql("update finished_deliveries set finished_at = now()");
  await app.seedFinished(1500, { state: "delivered", at: LONG_AGO });
  await pruneStep(app.ctx);
  await pruneStep(app.ctx);
  expect((await app.totals()).delivered).toBe(700);
  await app.prune();
  expect(await app.totals()).toMatchObject({ delivered: 0, dead_letter: 1200 });
  expect(await app.sql("select count(*) from events")).toEqual([{ count: 1200 }]);
});

test("a delivery that is being replayed keeps its event", async () => {
  const app = await start();
  const [, id] = await app.old("raced", [expired("delivered"), expired("dead_letter")]);
  await app.ctx.db.transaction(async (tx) => {
    await requeue(tx.sql, [{ event_seq: 1, slot: 1, replays: 0 }]);
    await app.prune();
  });
  expect(await app.list()).toMatchObject([{ id, state: "pending", event_id: "raced" }]);
});

test("old statistics, jobs and workers go; the running totals stay", async () => {
  const app = await start();
  const stats = { lane_id: 1, delivered: 1, failed: 0, latency_sum_ms: 1, latency_counts: [1] };
  for (const [span_seconds, bucket] of [
    [0, new Date(0)],
    [60, ago(3000)],
    [60, ago(DAY)],
    [3600, ago(7 * DAY)],
    [3600, ago(9 * DAY)],
  ]) {
    await app.insert("lane_stats", { ...stats, span_seconds, bucket });
  }
  const job = { kind: "replay", request_hash: "", created_by: "x", created_at: LONG_AGO };
  await app.insert("jobs", { ...job, state: "done", finished_at: LONG_AGO });
  await app.insert("jobs", job);
  await app.insert("workers", { id: crypto.randomUUID(), host: "h", pid: 1, version: "1", lease_until: LONG_AGO });
  await app.prune();
  expect((await app.sql("select span_seconds from lane_stats order by 1")).map((row) => row.span_seconds)).toEqual([
    0, 60, 3600,
  ]);
  expect(await app.sql("select state from jobs")).toEqual([{ state: "running" }]);
  expect(await app.sql("select from workers")).toEqual([]);
});

test("a batch of large events is a few of them", async () => {
  const app = await start();
  const data = JSON.stringify({ text: randomBytes(1_125_000).toString("base64") });
  for (let n = 0; n < 5; n++) await app.seed([expired("delivered")], { received_at: LONG_AGO, data });
  for (let n = 0; n < 5; n++) await app.seed([], { received_at: LONG_AGO, data });
  await pruneStep(app.ctx);
  expect(await app.events()).toEqual(["e4", "e5", "e9", "e10"]);
  await app.prune();
  expect(await app.events()).toEqual([]);
});

test("progress gates go, and the audit log does once it has a limit", async () => {
  const app = await start();
  await app.insert("mutes", { text: "old", created_by: "test", until: LONG_AGO });
  await app.insert("mutes", { text: "new", created_by: "test", until: new Date() });
  await app.insert("progress_gates", { pair_uid: "old", passed_at: LONG_AGO });
  await app.insert("progress_gates", { pair_uid: "new", passed_at: new Date() });
  await app.insert("audit_entries", { at: LONG_AGO, actor: "a", actor_kind: "user", action: "a.b", subject: "" });
  const actions = async () => (await app.sql("select action from audit_entries order by id")).map((row) => row.action);
  await app.prune();
  expect(await app.sql("select text from mutes")).toEqual([{ text: "new" }]);
  expect(await app.sql("select pair_uid from progress_gates")).toEqual([{ pair_uid: "new" }]);
  expect(await actions()).toEqual(["block.save", "a.b"]);
  app.ctx.settings.TIERHOOK_AUDIT_DAYS = 39;
  await app.prune();
  expect(await actions()).toEqual(["block.save"]);
});

test("routings and deleted levels go with their last event, and a routing comes back with its next", async () => {
  const app = await start();
  const post = (uid) => app.ok("POST", "/api/events", { event: `${uid}.b`, event_id: uid, scope: { pair_id: uid } });
  await app.ok("PUT", "/api/webhooks", { targets: [target("a", { events: ["sync.failed"] })] });
  for (const uid of ["kept", "gone", "again"]) await post(uid);
  for (const uid of ["kept", "gone"]) await app.ok("DELETE", `/api/pairs/${uid}`);
  await post("again");
  await app.sql("delete from events where event_id <> 'kept'");
  await sweepUnused(app.ctx);
  expect(await app.sql("select scope from deleted_levels")).toEqual([{ scope: "pair:kept" }]);
  expect(await app.sql("select from routings")).toHaveLength(1);
  await post("again");
  expect((await app.ok("GET", "/api/events/again")).passed_over).toHaveLength(1);
});
