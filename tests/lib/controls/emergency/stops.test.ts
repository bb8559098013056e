import { expect, test } from "vitest";
import { ago, startOutbox } from "@/tests/support/outbox";

const WORK = { account_provider: "gdrive", account_email: "work@example.com" };
const SCOPE = "account:gdrive:work@example.com";

test("mode data sweeps data events, also in a paused lane; mode all sweeps the rest", async () => {
  const app = await startOutbox();
  const data = ["sync.failed", "file.moved", "conflict.detected", "transfer.progress"];
  for (const type of [...data, "deletion.blocked", "synchrony.x"]) await app.seed([{ state: "retrying" }], { type });
  await app.ok("PATCH", `/api/targets/${await app.laneId("a")}`, { state: "paused" });

  const { status, body } = await app.call("POST", "/api/emergency", { scope: "global", mode: "data" });
  expect([status, body.stopped]).toEqual([201, 4]);
  expect((await app.list(body.filter)).map(({ event }) => event).reverse()).toEqual(data);
  expect((await app.ok("POST", "/api/emergency", { scope: "global", mode: "all" })).stopped).toBe(6);
  expect((await app.ok("GET", "/api/status")).emergency_stops).toMatchObject([{ scope: "global", mode: "all" }]);
});

test("an account's stop leaves the others alone, and lifting it says what to replay", async () => {
  const app = await startOutbox();
  await app.ok("POST", "/api/accounts", { provider: "gdrive", email: "work@example.com" });
  const [stopped] = await app.seed([{}], WORK);
  await app.seed([{}], { ...WORK, account_provider: "dropbox" });
  await app.seed([{}, { state: "dead_letter", category: "stopped" }]);
  await app.ok("POST", "/api/emergency", { scope: "account:gdrive:Work@Example.com", mode: "all" });
  expect((await app.ok("GET", "/api/emergency")).items).toMatchObject([{ scope: SCOPE, stopped: 1 }]);

  const { status, headers } = await app.call("DELETE", `/api/emergency?scope=${SCOPE}`);
  expect([status, headers.get("tierhook-stopped")]).toEqual([204, "1"]);
  expect(await app.list(headers.get("tierhook-replay-filter"))).toMatchObject([{ id: stopped }]);
  expect((await app.ok("GET", "/api/emergency")).items).toEqual([]);
  const audit = await app.sql("select action from audit_entries where action like 'emergency.%' order by id");
  expect(audit).toEqual([{ action: "emergency.stop" }, { action: "emergency.lift" }]);
});

test("a stop that would stop nothing is refused", async () => {
  const app = await startOutbox();
  expect((await app.call("POST", "/api/emergency", { scope: SCOPE, mode: "all" })).status).toBe(404);
  expect((await app.call("POST", "/api/emergency", { scope: "pair:x", mode: "all" })).status).toBe(422);
  expect((await app.call("POST", "/api/emergency", { scope: "global" })).status).toBe(422);
  expect((await app.call("DELETE", "/api/emergency?scope=global")).status).toBe(404);
});

test("a weaker stop leaves the stronger, unless it is to replace it", async () => {
  const app = await startOutbox();
  const stop = async (request) => (await app.ok("POST", "/api/emergency", request)).mode;
  await stop({ mode: "all" });
  expect([await stop({ mode: "data" }), await stop({ mode: "data", replace: true })]).toEqual(["all", "data"]);
});

test("a stop counts and replays what it held, not what an earlier one left", async () => {
  const app = await startOutbox();
  await app.seed([{}, { lane: "b" }]);
  await app.ok("POST", "/api/emergency", { mode: "all" });
  await app.ok("DELETE", "/api/emergency");
  const [held] = await app.seed([{}]);
  expect((await app.ok("POST", "/api/emergency", { mode: "all" })).stopped).toBe(1);
  await app.ok("DELETE", "/api/emergency?replay=true");
  await app.runJobs();
  expect(await app.list({ state: "pending" })).toMatchObject([{ id: held }]);
});

test.each([
  [
    ["global", SCOPE],
    ["global", SCOPE],
  ],
  [
    ["global", SCOPE],
    [SCOPE, "global"],
  ],
  [
    [SCOPE, "global"],
    ["global", SCOPE],
  ],
  [
    [SCOPE, "global"],
    [SCOPE, "global"],
  ],
])(
  "stops at %j that are resumed with a replay at %j send all that they stopped, and no more",
  async (stops, resumes) => {
    const app = await startOutbox();
    await app.ok("POST", "/api/accounts", { provider: "gdrive", email: "work@example.com" });
    await app.seed([{ state: "dead_letter", category: "stopped", finished_at: ago(60) }], WORK);
    const stopped = [];
    for (const scope of stops) {
      stopped.unshift(...(await app.seed([{}], WORK)));
      await app.ok("POST", "/api/emergency", { scope, mode: "all" });
    }
    const pending = async () => (await app.list({ state: "pending" })).map(({ id }) => id);
    async function resume(scope) {
      await app.ok("DELETE", `/api/emergency?scope=${scope}&replay=true`);
      await app.runJobs();
    }
    await resume(resumes[0]);
    expect(await pending()).toEqual([]);
    await resume(resumes[1]);
    expect(await pending()).toEqual(stopped);
  },
);

test("a resume waits for an event that is still being stored, and replays it", async () => {
  const app = await startOutbox();
  await app.ok("POST", "/api/emergency", { mode: "all" });
  const blocked = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
  let resumed: Promise<unknown>;
  await app.ctx.db.transaction(async (tx) => {
    await tx.sql("lock table events in row exclusive mode");
    resumed = app.ok("DELETE", "/api/emergency?replay=true");
    await expect.poll(() => app.sql(blocked)).toHaveLength(1);
    await tx.sql(
      `with stored as (
         insert into events (event_id, type, occurred_at, deliveries, routing_id, source, scope, data)
         values ('late', 'file.moved', now(), 1, 'none', '{}', '{}', '{}') returning seq)
       insert into finished_deliveries (event_seq, slot, lane_id, state, category, created_at, schema_version, priority)
       select seq, 1, 1, 'dead_letter', 'stopped', now(), 1, false from stored`,
    );
  });
  await resumed;
  await app.runJobs();
  expect(await app.list()).toMatchObject([{ event_id: "late", state: "pending" }]);
});
