import { expect, test } from "vitest";
import { lapseProblems } from "@/lib/queue/problems";
import { startLevels, WORK } from "@/tests/support/levels";
import { addSource } from "@/tests/support/sources";

const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();
const raid = (level, more = {}) => ({ event: "nas.state", title: "RAID", level, source: { alert: "raid" }, ...more });
const inPair = (event, more = {}) => ({ event, scope: { pair_id: "a" }, ...more });

async function start() {
  const app = await startLevels();
  const rows = () => app.sql("select * from problems order by id");
  return {
    ...app,
    rows,
    post: (...events) => app.ok("POST", "/api/events", events),
    open: async () => (await rows()).filter(({ closed_at }) => !closed_at).map(({ event }) => event),
  };
}

test("reports of one subject are one problem until its end, whether or not a target wants them", async () => {
  const { post, rows, sql } = await start();
  await post(raid("problem", { event_id: "1" }), raid("urgent", { message: "Two disks" }));
  await post(raid("problem", { event_id: "1" }), raid("info"));
  expect(await rows()).toMatchObject([{ level: "urgent", count: 2, message: "Two disks", closed_at: null }]);
  await post(raid("good"), raid("good"));
  expect(await rows()).toMatchObject([{ count: 2, closed_by: "event" }]);
  const roles = await sql("select role from problem_events order by event_seq");
  expect(roles.map(({ role }) => role)).toEqual(["report", "report", "end"]);
});

test("within five minutes it opens again as the same row, with its acknowledgement; later as a new one", async () => {
  const { post, rows, sql } = await start();
  await post(raid("problem"));
  await sql("update problems set acknowledged_at = now()");
  await post(raid("quiet", { source: { alert: "raid", ends: "problem" } }), raid("problem"));
  expect(await rows()).toMatchObject([{ closed_at: null, reopened: true, acknowledged_at: expect.any(Date) }]);
  await post(raid("good"));
  await sql("update problems set closed_at = closed_at - interval '301 seconds'");
  await post(raid("problem"));
  expect(await rows()).toMatchObject([{ closed_by: "event" }, { closed_at: null, count: 1, acknowledged_at: null }]);
});

test.each([
  ["another title", raid("problem", { title: "RAID is gone" })],
  ["becoming urgent", raid("urgent")],
])("%s undoes an acknowledgement", async (_, report) => {
  const { post, rows, sql } = await start();
  await post(raid("problem"));
  await sql("update problems set acknowledged_at = now()");
  await post(report);
  expect(await rows()).toMatchObject([{ acknowledged_at: null }]);
});

test("stale news changes nothing, a future time is the arrival, and a clock set back stops no bad news", async () => {
  const { post, open, sql } = await start();
  await post(raid("problem", { occurred_at: ago(60) }), raid("good", { occurred_at: ago(90) }));
  expect(await open()).toHaveLength(1);
  await post(raid("good", { occurred_at: ago(50) }), raid("good", { occurred_at: ago(30) }));
  await post(raid("problem", { occurred_at: ago(40) }));
  expect(await open()).toEqual([]);
  await post(raid("problem", { occurred_at: ago(-3600) }), raid("good"));
  expect(await open()).toEqual([]);
  await sql("update problems set news_at = now() + interval '1 hour'");
  await post(raid("problem"));
  expect(await open()).toHaveLength(1);
});

test("the daemon's problems each end with their own good news", async () => {
  const { post, open } = await start();
  const conflict = (what, id) => ({ event: `conflict.${what}`, data: { id } });
  const activity = (what, account_id) => ({ event: `activity.${what}`, data: { account_id } });
  const before = { occurred_at: ago(60) };
  await post(inPair("sync.failed", before), inPair("deletion.blocked", before));
  await post({ event: "account.auth_failed", scope: { account: WORK }, ...before });
  await post(inPair("sync.completed", { data: { errors: 2 }, occurred_at: ago(50) }));
  expect(await open()).toEqual(["sync.completed", "deletion.blocked", "account.auth_failed"]);
  await post(inPair("sync.completed", { data: { errors: 0, duration_seconds: 120 } }));
  expect(await open()).toEqual(["deletion.blocked"]);
  await post(inPair("sync.completed", { data: { errors: 0, duration_seconds: 5 } }));
  await post(conflict("detected", 7), conflict("detected", 8), activity("stopped", WORK.email));
  await post(conflict("resolved", "7"), activity("resumed", null));
  expect(await open()).toEqual(["conflict.detected"]);
  await post(inPair("deletion.blocked"), inPair("pair.resumed"));
  expect(await open()).toEqual(["conflict.detected"]);
});

test("one-offs differ by their words, no event closes them, and a sender keeps its 1,000 most important", async () => {
  const { post, rows } = await start();
  const error = (message, level = "error") => ({ event: "nas.message", title: "NAS", message, level });
  await post(error("Disk", "urgent"), error("Fan"), error("Fan"), { event: "nas.message", level: "good" });
  expect(await rows()).toMatchObject([{ closed_at: null }, { count: 2, closed_at: null }]);
  await post(...Array.from({ length: 999 }, (_, n) => error(`Error ${n}`)));
  expect((await rows()).filter(({ closed_at }) => closed_at)).toMatchObject([{ message: "Fan", closed_by: "lapse" }]);
});

test("after seven days all lapse but the urgent that nobody has acknowledged", async () => {
  const { post, open, sql } = await start();
  await post(...["a", "b", "c", "d"].map((name, n) => ({ event: `${name}.x`, level: n % 3 ? "urgent" : "problem" })));
  await sql("update problems set last_at = now() - interval '169 hours' where event <> 'd.x'");
  await sql("update problems set acknowledged_at = now() where event = 'c.x'");
  await lapseProblems(sql);
  expect(await open()).toEqual(["b.x", "d.x"]);
});

test("a job's problem outlasts a rename, and removing a source or a pair closes theirs", async () => {
  const app = await start();
  const dump = await addSource(app, "dump", "ping");
  await dump.send("", { after: "/fail" });
  await app.ok("PATCH", "/api/sources/dump", { name: "backup" });
  await dump.send("");
  expect(await app.open()).toEqual([]);
  await dump.send("", { after: "/1" });
  await app.post(inPair("sync.failed"), raid("problem"));
  await app.ok("DELETE", "/api/sources/backup");
  await app.ok("DELETE", "/api/pairs/a");
  expect(await app.open()).toEqual(["nas.state"]);
});

test("transactions that open one problem at the same moment count every report", async () => {
  const app = await start();
  const { storeEvents } = await import("@/lib/queue/enqueue");
  const { parseEvents } = await import("@/lib/ingest/parse");
  const now = Date.now();
  const store = () => storeEvents(app.ctx, parseEvents(JSON.stringify(raid("problem")), now));
  await Promise.all(Array.from({ length: 12 }, store));
  expect(await app.rows()).toMatchObject([{ count: 12 }]);
});

test("further reports are counted and linked, and see what someone else has done to the row meanwhile", async () => {
  const { post, rows, sql } = await start();
  for (const message of ["One", "Two", "Three"]) await post(raid("problem", { message }), { event: "a.b" });
  expect(await rows()).toMatchObject([{ count: 3, message: "Three" }]);
  await sql("update problems set closed_at = now() - interval '1 hour', closed_by = 'operator'");
  await post(raid("problem"));
  await post(raid("problem", { event_id: "twice" }), raid("problem", { event_id: "twice" }));
  await post(raid("problem", { event_id: "twice", message: "A duplicate" }), raid("problem"));
  expect(await rows()).toMatchObject([{ count: 3 }, { count: 3, closed_at: null }]);
  expect(await sql("select count(*) from problem_events group by problem_id")).toEqual([{ count: 3 }, { count: 3 }]);
});
