import { expect, test } from "vitest";
import { START } from "@/lib/policy/lane/position";
import { readDeliveries } from "@/lib/queue/read";
import { idsOf, numbered, startRunning } from "@/tests/support/running";

/** Sends 1,000 events, of which the first commits only when 200 have arrived. Gives the ids in their order of arrival. */
async function drainWithLateCommit(fields) {
  const app = await startRunning({ hook: fields }, { worker: false });
  const events = numbered(1000);
  await app.post(events);
  const [{ row }] = await app.sql(
    "delete from waiting_deliveries w where event_seq = 1 returning to_json(w)::text as row",
  );
  let late = null;
  app.receiver.respond = async () => {
    if (app.receiver.requests.length < 200) return 200;
    late ??= app.sql(
      "insert into waiting_deliveries select * from json_populate_record(null::waiting_deliveries, $1::json)",
      [row],
    );
    await late;
    return 200;
  };
  await app.startWorker();
  await expect.poll(() => app.states(), { timeout: 30_000 }).toEqual(Array(1000).fill("delivered"));
  return { arrived: app.receiver.ids(), posted: idsOf(events) };
}

test("what commits behind a draining lane's position is sent too, and nothing twice", async () => {
  const { arrived, posted } = await drainWithLateCommit({ concurrency: 32 });
  expect(arrived.sort()).toEqual(posted.sort());
});

test("in an ordered lane, what commits late is passed only by what had been read ahead", async () => {
  const { arrived, posted } = await drainWithLateCommit({ ordered: true });
  expect(arrived.indexOf(posted[0])).toBeLessThan(600);
});

const position = (event_seq, due_at = {}) => ({ event_seq, due_at: { ...START.due_at, ...due_at } });

async function eventsRead(app, more) {
  const [lane] = await app.sql("update lanes set worker_id = gen_random_uuid() returning id, worker_id");
  const read = { do: "read", now: Date.now() + 1000, ordinary: 9, priority: 9, urgent: 9, ...more };
  const { deliveries } = await readDeliveries(
    app.ctx.db.hot.sql,
    { lane: lane.id, worker: lane.worker_id, taken: [] },
    read,
  );
  return deliveries.map(({ event_seq }) => event_seq);
}

test("a read begins at the position, but for priority events", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  await app.post([{ event: "deletion.blocked" }, ...numbered(4)]);
  expect(await eventsRead(app, { from: position(4) })).toEqual([1, 4, 5]);
});

test("a read of retries begins at the position's time, but for priority events", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  await app.post([{ event: "deletion.blocked" }, ...numbered(4)]);
  await app.sql("update waiting_deliveries set state = 'retrying', due_at = to_timestamp(event_seq)");
  expect(await eventsRead(app, { from: position(0, { ordinary: 4000 }) })).toEqual([1, 4, 5]);
});

test.each([
  ["priority", "pending"],
  ["priority", "retrying"],
  ["urgent", "pending"],
  ["urgent", "retrying"],
])("%s deliveries that are %s are read from a time of their own", async (kind, state) => {
  const app = await startRunning({ hook: {} }, { worker: false });
  await app.post(numbered(4));
  await app.sql(
    "update waiting_deliveries set priority = true, urgent = $1, state = $2, due_at = to_timestamp(event_seq)",
    [kind === "urgent", state],
  );
  const later = { urgent: 9000, priority: 9000, ordinary: 9000 };
  expect(await eventsRead(app, { from: position(9, { ...later, [kind]: 3000 }) })).toEqual([3, 4]);
});

test("an ordered lane reads on from its position, unless a replay waits behind it", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  await app.post(numbered(4));
  const read = { ordered: true, from: position(3) };
  expect(await eventsRead(app, read)).toEqual([3, 4]);
  await app.sql("update waiting_deliveries set replays = 1 where event_seq = 1");
  expect(await eventsRead(app, read)).toEqual([1, 2, 3, 4]);
});

test("a backlog of retries goes by when each was due, before the first attempts, and nothing twice", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  const events = numbered(1000);
  await app.post(events);
  // Many share a millisecond, to which some are rounded up.
  await app.sql(
    `update waiting_deliveries set state = 'retrying', due_at = to_timestamp(1e9 + event_seq * 0.000007)
     where event_seq > 300`,
  );
  await app.startWorker();
  await expect.poll(() => app.receiver.ids().length, { timeout: 30_000 }).toBe(1000);
  expect(app.receiver.ids()).toEqual(idsOf([...events.slice(300), ...events.slice(0, 300)]));
});

test("backlogs of each kind go in turn, and what turns up behind the position goes too", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  const events = numbered(1000);
  await app.post(events);
  await app.sql(
    `update waiting_deliveries set priority = event_seq > 300, urgent = event_seq > 700,
       state = case when event_seq = 1000 then 'retrying' else state end,
       due_at = to_timestamp(case when event_seq = 1000 then 1e10 else 1e9 + event_seq * 0.0007 end)`,
  );
  app.receiver.respond = async () => {
    if (app.receiver.requests.length === 450) {
      await app.sql("update waiting_deliveries set due_at = to_timestamp(1) where event_seq = 1000");
    }
    return 200;
  };
  await app.startWorker();
  await expect.poll(() => app.receiver.ids().length, { timeout: 30_000 }).toBe(1000);
  const [ordinary, priority, urgent] = [events.slice(0, 300), events.slice(300, 700), events.slice(700, 999)].map(
    idsOf,
  );
  for (const kind of [ordinary, priority, urgent])
    expect(app.receiver.ids().filter((id) => kind.includes(id))).toEqual(kind);
  expect(app.receiver.ids()).toContain(events[999].event_id);
});

test.each([
  ["nothing else", "select", [1, 2, 3]],
  ["a priority event", "update waiting_deliveries set priority = true where event_seq = 3", [3, 1, 2]],
  ["a retry", "update waiting_deliveries set state = 'retrying' where event_seq = 2", [2, 1, 3]],
  [
    "a rewrite",
    `insert into rewrites (version, change, holds, lanes, into_lanes, last_event_seq)
     select 99, '{"kind": "target_disabled"}', true, array_agg(id), '{}', 1 from lanes`,
    [1],
  ],
])("a lane reads the right ones when there is %s", async (_, change, expected) => {
  const app = await startRunning({ hook: {} }, { worker: false });
  await app.post(numbered(3));
  await app.sql(change);
  expect(await eventsRead(app, {})).toEqual(expected);
});
