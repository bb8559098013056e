import { expect, test } from "vitest";
import { pruneStep } from "@/lib/queue/prune";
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
    await requeue(tx, [{ event_seq: 1, slot: 1, replays: 0 }]);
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
