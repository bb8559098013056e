import { randomBytes } from "node:crypto";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { eventSchema } from "@/lib/ingest/schemas";
import { startRunning } from "@/tests/support/running";

/** A connection as a role that has been granted what the manual says, and nothing else. */
async function connectProducer(app) {
  const role = `producer_${randomBytes(4).toString("hex")}`;
  await app.sql(`create role ${role}`);
  await app.sql(`grant usage on schema tierhook to ${role}; grant execute on function tierhook.emit to ${role}`);
  const client = new pg.Client(app.ctx.db.url);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`set role ${role}`);
  const emit = async (event, data, scope = "{}") =>
    (await client.query("select tierhook.emit($1, $2, $3) as id", [event, data, scope])).rows[0].id;
  return { query: (text) => client.query(text), emit };
}

test("a commit is delivered though no worker ran at the time, and a rollback never", async () => {
  const app = await startRunning(undefined, { worker: false });
  const producer = await connectProducer(app);
  await producer.query("begin");
  await producer.emit("order.lost", "{}");
  await producer.query("rollback");
  const data = '{"b": 9007199254740993, "a": "\\u0000\\ud83d"}';
  const scope = '{"pair_id":"shop","pair_label":"\\udc80 \\\\u0000"}';
  const id = await producer.emit("order.paid", data, scope);

  await app.startWorker();
  await app.reaches(["delivered"]);
  expect(app.receiver.ids()).toEqual([id]);
  expect(app.receiver.requests[0].text).toContain(`"data":${data}`);
  expect(app.receiver.requests[0].text).toContain(`"scope":${scope}`);
  await expect.poll(async () => (await app.ok("GET", "/api/pairs")).items).toMatchObject([{ uid: "shop" }]);
});

test("transactions that commit out of order lose nothing", async () => {
  const app = await startRunning();
  const [slow, quick] = [await connectProducer(app), await connectProducer(app)];
  await slow.query("begin");
  const first = await slow.emit("a", "{}");
  const second = await quick.emit("a", null);
  await app.reaches(["delivered"]);
  await slow.query("commit");
  await expect.poll(() => app.receiver.ids()).toEqual([second, first]);
});

test("the producer's role can read no table, and other roles cannot emit", async () => {
  const app = await startRunning(undefined, { worker: false });
  const producer = await connectProducer(app);
  const tables = await app.sql("select tablename from pg_tables where schemaname = 'tierhook'");
  expect(tables.length).toBeGreaterThan(10);
  for (const { tablename } of tables) {
    await expect(producer.query(`select * from tierhook.${tablename}`)).rejects.toThrow("permission denied");
  }
  expect(await app.sql("select has_function_privilege('public', 'emit'::regproc, 'execute') as may")).toEqual([
    { may: false },
  ]);
});

test("a bad call fails in the caller, and says why", async () => {
  const app = await startRunning(undefined, { worker: false });
  const { emit } = await connectProducer(app);
  const nested = (levels) => `{"s":"\\"[[{{","v":${"[".repeat(levels - 2)}${"]".repeat(levels - 2)}}`;
  for (const [call, words] of [
    [[null, "{}"], "event must be 1 to 128 characters"],
    [["a b", "{}"], "event must be 1 to 128 characters"],
    [["a", "[1]"], "data must be a JSON object, not a JSON array"],
    [["a", "{}", '"x"'], "scope must be a JSON object"],
    [["a", "{}", '{"pair_id":7}'], "scope.pair_id must be a JSON string, not a JSON number"],
    [["a", "{}", JSON.stringify({ account: { email: "x".repeat(321) } })], "scope.account.email must be at most 320"],
    [["a", JSON.stringify({ v: "x".repeat(8 * 1024 * 1024) })], "limit of 8 MiB"],
    [["a", nested(65)], "limit of 64 levels"],
  ]) {
    await expect(emit(...call)).rejects.toThrow(words);
  }
  await emit("a", nested(64));
  await app.startWorker();
  await app.reaches(["delivered"]);
});

test("a row that cannot be taken in stays, with the reason, and holds up no other", async () => {
  const app = await startRunning(undefined, { worker: false });
  app.ctx.log.level = "silent";
  await app.sql(`insert into inbox (body) values ('{"event":"a","data":5}'), ('{"event":"a"}')`);
  await app.startWorker();
  await app.reaches(["delivered"]);
  const attention = async () => (await app.ok("GET", "/api/status")).attention;
  expect(await attention()).toMatchObject([{ kind: "inbox", message: expect.stringContaining("1 event") }]);
  expect((await app.ok("GET", "/api/inbox")).items).toEqual([{ id: "1", detail: "data: Must be an object." }]);
  await app.ok("DELETE", "/api/inbox/1");
  expect(await attention()).toEqual([]);
});

test("emit takes the very types and scopes that a worker takes", async () => {
  const app = await startRunning(undefined, { worker: false });
  const { emit } = await connectProducer(app);
  const unseen = /[\s\p{Cc}\p{Cf}\p{Co}]/u;
  const pattern = new RegExp(eventSchema.shape.event.toJSONSchema().pattern, "u");
  const takes = (code) => pattern.test(String.fromCodePoint(code));
  for (let code = 2; code <= 0x10ffff; code++) {
    if (unseen.test(String.fromCodePoint(code)) && takes(code)) expect.fail(`U+${code.toString(16)} is taken`);
    if (takes(code) === takes(code - 1)) continue;
    for (const edge of [code - 1, code].filter((edge) => edge !== 0xd800)) {
      const emitted = await emit(String.fromCodePoint(edge), "{}").then(Boolean, () => false);
      expect(emitted, `U+${edge.toString(16)}`).toBe(takes(edge));
    }
  }
  await emit("a", "{}", `{"pair_label":"\\\\udb","pair_id":"${"\\ud83d\\ude00".repeat(512)}"}`);
  const emitted = await app.sql("select 1 from inbox");
  await app.startWorker();
  await app.reaches(emitted.map(() => "delivered"));
});

test("an event can be a message, whose words a viewer does not read", async () => {
  const app = await startRunning();
  const producer = await connectProducer(app);
  const { rows } = await producer.query(
    `select tierhook.emit('door.open', title => 'Door "A"', message => repeat('x', 5000), level => 'Error', link => 'https://nas.lan/')`,
  );
  await app.reaches(["delivered"]);
  const wording = { title: 'Door "A"', message: "x".repeat(4000), level: "problem", link: "https://nas.lan/" };
  expect(app.receiver.requests[0].json).toMatchObject(wording);
  const path = `/api/events/${rows[0].emit}`;
  expect(await app.ok("GET", path)).toMatchObject(wording);
  const { token } = await app.ok("POST", "/api/tokens", { name: "viewer", role: "viewer" });
  const hidden = { title: null, message: null, link: null, data: null, level: "problem" };
  expect(await app.ok("GET", path, undefined, { token })).toMatchObject(hidden);
});
