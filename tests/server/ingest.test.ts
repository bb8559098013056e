import { once } from "node:events";
import { request } from "node:http";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "@/tests/support/app";
import { ADMIN_TOKEN } from "@/tests/support/client";
import { EXAMPLE_EVENTS, EXAMPLE_TOML } from "@/tests/support/examples";
import { idsOf, numbered, startRunning } from "@/tests/support/running";

const MIB = 1024 * 1024;
const countOf = async (app, table) => (await app.sql(`select count(*) from ${table}`))[0].count;

/** A POST whose body the test writes by itself. */
function openPost(app, headers = {}) {
  const post = request(`${app.url}/api/events`, {
    method: "POST",
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...headers },
  });
  post.on("error", () => {}).flushHeaders();
  onTestFinished(() => void post.destroy());
  return post;
}

test("the answer counts new events, duplicates and deliveries, and lists every id", async () => {
  const app = await startRunning({ a: {}, b: { events: ["sync.*"] } }, { worker: false });
  await app.post(numbered(1));
  const events = [...numbered(2), { event: "sync.failed", event_id: "s" }, { event: "sync.failed", event_id: "s" }];
  expect(await app.call("POST", "/api/events", events)).toMatchObject({
    status: 202,
    body: { accepted: 2, duplicates: 2, deliveries: 3, event_ids: ["e0", "e1", "s", "s"] },
  });
  expect(idsOf(await app.deliveries())).toEqual(["e0", "e1", "s", "s"]);
  expect(await app.post([])).toEqual({ accepted: 0, duplicates: 0, deliveries: 0, event_ids: [] });
});

test("of requests that race with the same ids, over two servers, each event is accepted once", async () => {
  const app = await startRunning(undefined, { worker: false });
  const other = await startApp({ DATABASE_URL: app.ctx.db.url }, app.ctx.keyring);
  const events = numbered(300);
  const receipts = await Promise.all(
    Array.from({ length: 12 }, (_, n) =>
      n % 2 ? app.post(events) : other.ok("POST", "/api/events", events.toReversed()),
    ),
  );
  expect(receipts.reduce((total, { accepted }) => total + accepted, 0)).toBe(300);
  expect(await countOf(app, "waiting_deliveries")).toBe(300);
});

test("an event follows a change that another server has just made", async () => {
  const app = await startRunning({ old: {} }, { worker: false });
  const other = await startApp({ DATABASE_URL: app.ctx.db.url }, app.ctx.keyring);
  await other.ok("POST", "/api/events", numbered(1));
  await app.configure({ old: {}, added: {} });
  expect(await other.ok("POST", "/api/events", numbered(1, { prefix: "f" }))).toMatchObject({ deliveries: 2 });
});

test("one wrong event stores nothing of its array", async () => {
  const app = await startRunning(undefined, { worker: false });
  const answer = await app.call("POST", "/api/events", [...numbered(2), { event: "new.type", data: 5 }]);
  expect(answer).toMatchObject({ status: 422, body: { code: "invalid", errors: [{ path: "2.data" }] } });
  expect(await countOf(app, "events")).toBe(0);
});

test("odd text anywhere in an event is accepted and arrives as it came", async () => {
  const app = await startRunning();
  const data = '{"z":9007199254740993,"10":1.0,"2":"\\u0000\\ud83d\\u001e","__proto__":{"a":"\\\\\\""}}';
  const scope =
    '{"pair_id":"p\\u0000\\ud83d","pair_label":"\\udc80","account":{"provider":"x","email":"\\u0000@\\u001e"}}';
  const body = `\ufeff{"event":"odd.text","correlation_id":"\\u0000,\\"}","scope":${scope},"data":${data}}\r\n`;
  await app.post(body);
  await app.reaches(["delivered"]);
  expect(app.receiver.requests[0].text).toContain(`"data":${data}`);
  expect(app.receiver.requests[0].text).toContain(`"scope":${scope}`);
});

test("correlation_id defaults to the request's id", async () => {
  const app = await startRunning();
  const events = [{ event: "a" }, { event: "a", correlation_id: "own" }];
  await app.ok("POST", "/api/events", events, { headers: { "x-request-id": "request-7" } });
  await app.reaches(["delivered", "delivered"]);
  expect(app.receiver.requests.map(({ json }) => json.correlation_id)).toEqual(["request-7", "own"]);
});

test("the daemon's events reach exactly the targets of the example", async () => {
  const app = await startRunning(undefined, { worker: false });
  await app.ok("PUT", "/api/config", EXAMPLE_TOML);
  for (const line of EXAMPLE_EVENTS) await app.post(line);

  const lines = async (name) => (await app.deliveries(name)).map(({ event_id }) => Number(event_id.slice(-2)));
  expect(await lines("ops-bus")).toEqual([2, 3, 4, 9]);
  expect(await lines("home-assistant")).toEqual([2, 5, 9]);
  expect(await lines("compliance")).toEqual([3, 8]);
  expect(await lines("photo-indexer")).toEqual([6]);
  expect((await app.ok("GET", "/api/pairs")).items.map(({ uid }) => uid)).toContain("nas-media");
});

test("a condition passes an event over, and the event says so", async () => {
  const app = await startRunning({ hook: { when: "data.errors > 0" } }, { worker: false });
  await app.post([0, 2].map((errors) => ({ event: "sync.completed", event_id: `n${errors}`, data: { errors } })));
  expect(idsOf(await app.deliveries())).toEqual(["n2"]);
  expect((await app.ok("GET", "/api/events/n0")).passed_over).toEqual([
    { name: "hook", reason: "its condition did not hold: data.errors > 0" },
  ]);
});

test("one transfer.progress per pair goes on in 5 seconds", async () => {
  const app = await startRunning(undefined, { worker: false });
  const progress = (event_id) => ({ event: "transfer.progress", event_id, scope: { pair_id: event_id[0] } });
  expect(await app.post(["a0", "a1", "b0"].map(progress))).toMatchObject({ accepted: 3, deliveries: 2 });
  await app.post(progress("a2"));
  await app.sql("update progress_gates set passed_at = passed_at - interval '5 seconds'");
  await app.post(progress("a3"));
  expect(idsOf(await app.deliveries())).toEqual(["a0", "b0", "a3"]);
});

test("what overflows a backlog becomes a dead letter, but never a priority event", async () => {
  const targets = { oldest: { max_backlog: 3 }, newest: { max_backlog: 3, overflow: "drop_newest" } };
  const app = await startRunning(targets, { worker: false });
  await app.post([{ event: "sync.failed", event_id: "p" }, ...numbered(3)]);
  await app.post(numbered(1, { prefix: "f" }));

  const dropped = async (name) => idsOf((await app.deliveries(name)).filter(({ category }) => category === "overflow"));
  expect(await dropped("oldest")).toEqual(["e0", "e1"]);
  expect(await dropped("newest")).toEqual(["e2", "f0"]);
  await app.startWorker();
  await expect.poll(() => app.receiver.ids("/oldest").sort()).toEqual(["e2", "f0", "p"]);
});

test("a body past the size limit is refused before it has ended", async () => {
  const app = await startApp();
  const declared = openPost(app, { "content-length": 8 * MIB + 1 });
  const chunked = openPost(app);
  chunked.write(Buffer.alloc(8 * MIB + 1, " "));
  const answers = await Promise.all([once(declared, "response"), once(chunked, "response")]);
  expect(answers.map(([{ statusCode }]) => statusCode)).toEqual([413, 413]);
});

test("bytes that are not UTF-8 are refused, not mangled", async () => {
  const app = await startApp();
  const body = Buffer.from('{"event":"a","data":{"path":"caf\xe9"}}', "latin1");
  expect(await app.call("POST", "/api/events", body)).toMatchObject({ status: 400, body: { code: "malformed_body" } });
});

test("an id that another type has makes a new event, once, and in its place in the order", async () => {
  const app = await startRunning(undefined, { worker: false });
  const event_id = "x".repeat(128);
  const [started, failed, done] = ["started", "failed", "done"].map((event) => ({ event, event_id }));
  await app.post(started);
  const first = await app.post([failed, started, done, failed, { event: "last", event_id: "last" }]);
  const [ofFailed, , ofDone] = first.event_ids;
  expect(first).toMatchObject({
    accepted: 3,
    duplicates: 2,
    event_ids: [ofFailed, event_id, ofDone, ofFailed, "last"],
  });
  expect(idsOf(await app.deliveries())).toEqual([event_id, ofFailed, ofDone, "last"]);
  expect(ofFailed).toMatch(/^x{111}\.\w{16}$/);
  expect(await app.post(done)).toMatchObject({ accepted: 0, duplicates: 1, event_ids: [ofDone] });
});

test("an id that another type takes at the same moment still makes a new event", async () => {
  const app = await startRunning(undefined, { worker: false });
  await app.post({ event: "a", event_id: "before" });
  let receipt: Promise<unknown>;
  await app.ctx.db.transaction(async (tx) => {
    await tx.sql("update events set event_id = 'same'");
    receipt = app.post({ event: "b", event_id: "same" });
    const waiting =
      "select 1 from pg_stat_activity where datname = current_database() and wait_event = 'transactionid'";
    await expect.poll(() => app.sql(waiting)).toHaveLength(1);
  });
  expect(await receipt).toMatchObject({ accepted: 1, event_ids: [expect.stringMatching(/^same\./)] });
});

test("the transfer.progress that says 100 % always goes on", async () => {
  const app = await startRunning(undefined, { worker: false });
  const progress = (bytes) => ({ event: "transfer.progress", event_id: `at${bytes}`, data: { bytes, total: 9 } });
  await app.post([1, 5, 9].map(progress));
  expect(idsOf(await app.deliveries())).toEqual(["at1", "at9"]);
});

test("a gzip body is taken, up to the same limit once it is inflated", async () => {
  const app = await startApp();
  const post = (body, coding = "gzip") =>
    app.call("POST", "/api/events", body, { headers: { "content-encoding": coding } });
  const padded = (size) => gzipSync('{"event":"a"}'.padEnd(size));
  const taken = await post(padded(8 * MIB));
  expect([taken.status, taken.headers.get("keep-alive")]).toEqual([202, "timeout=620"]);
  expect((await post(padded(8 * MIB + 1))).status).toBe(413);
  expect((await post(padded(99).subarray(0, 20))).body.detail).toContain("not whole gzip");
  expect((await post("x", "zstd")).body.detail).toContain("compressed with zstd");
  expect((await post('{"event":"a"}', "UTF-8")).status).toBe(202);
});

test("a body in UTF-16 is told so, with or without a byte-order mark", async () => {
  const app = await startApp();
  for (const text of ['{"event":"a"}', '\ufeff{"event":"a"}']) {
    for (const body of [Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
      expect((await app.call("POST", "/api/events", body)).body.detail).toContain("UTF-16");
    }
  }
});
