import { expect, test, vi } from "vitest";
import { ADMIN_TOKEN } from "@/tests/support/client";
import { startOutbox } from "@/tests/support/outbox";

const BLOCKED = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";

/** Sends a request while a table that it needs is locked, hangs up, and runs `then` before the lock ends. */
async function hangUp(app, table, [method, path, body], then) {
  await app.ctx.db.transaction(async (tx) => {
    await tx.sql("set local idle_in_transaction_session_timeout = 0");
    await tx.sql(`lock table ${table}`);
    const client = new AbortController();
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" };
    fetch(app.url + path, { method, headers, body: JSON.stringify(body), signal: client.signal }).catch(() => {});
    await expect.poll(() => app.sql(BLOCKED)).toHaveLength(1);
    client.abort();
    await then();
  });
}

test("a read or a count ends with its client, in a transaction or not, and is no error", async () => {
  const app = await startOutbox();
  await app.seed([]);
  const logged = vi.spyOn(app.ctx.log, "error");
  const backfill = `/api/targets/${await app.laneId("a")}/backfill`;
  for (const request of [
    ["GET", "/api/events?q=taxes"],
    ["GET", "/api/events/e1"],
    ["POST", backfill, { filter: {}, dry_run: true }],
    ["POST", backfill, { filter: {}, dry_run: true, keep: true }],
  ]) {
    await hangUp(app, "events", request, () => expect.poll(() => app.sql(BLOCKED)).toEqual([]));
  }
  expect((await app.ok("POST", backfill, { filter: {}, dry_run: true })).matched).toBe(1);
  expect(await app.sql("select from jobs")).toEqual([]);
  expect(logged).not.toHaveBeenCalled();
});

test("a write goes on without its client", async () => {
  const app = await startOutbox();
  await hangUp(app, "emergency_stops", ["POST", "/api/emergency", { mode: "all" }], () => app.ok("GET", "/api/jobs"));
  await expect.poll(() => app.sql("select mode from emergency_stops")).toEqual([{ mode: "all" }]);
});
