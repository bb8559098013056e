import { expect, test } from "vitest";
import { readAged, readDeliveries, readEvent } from "@/lib/queue/read";
import { numbered, startRunning } from "@/tests/support/running";

const ODD = 'a\x1d\x1e"\\\n\u{1f600}';

test("a page keeps its deliveries apart, whatever their text holds", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  const scope = { pair_id: ODD, account: { provider: "gdrive", email: `${ODD}@example.com` } };
  const odd = { event: "file.moved", scope, correlation_id: ODD, title: ODD, message: ODD, data: { [ODD]: ODD } };
  await app.post([odd, odd, { event: "file.deleted" }, { event: "file.moved", data: { x: "x".repeat(20_000) } }]);
  await app.sql("update waiting_deliveries set attempts = event_seq");
  const [{ worker }] = await app.sql("update lanes set worker_id = gen_random_uuid() returning worker_id as worker");
  const read = { now: Date.now(), urgent: 0, priority: 0, ordinary: 9 };
  const { deliveries } = await readDeliveries(app.ctx.db.hot.sql, { lane: 1, worker, taken: [] }, read);
  expect(deliveries).toMatchObject([
    { event_seq: 1, attempts: 1, type: "file.moved", subject: { pair: ODD, account: scope.account } },
    { event_seq: 2, attempts: 2, type: "file.moved", subject: { pair: ODD, account: scope.account } },
    { event_seq: 3, attempts: 3, type: "file.deleted", subject: { pair: null, account: null } },
    { event_seq: 4, attempts: 4, type: "file.moved" },
  ]);
  expect(deliveries[1].event).toEqual(await readEvent(app.sql, 2));
  expect(deliveries[1].event).toMatchObject({ correlation_id: ODD, title: ODD, message: ODD });
  expect(deliveries[2].event).toMatchObject({ correlation_id: null, scope: "{}", data: "{}" });
  expect(deliveries[3].event).toBeUndefined();
  expect(JSON.parse((await readEvent(app.sql, 4)).data).x).toHaveLength(20_000);
});

test("pages by age reach each delivery once", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  await app.post(numbered(900));
  const seen = [];
  for (let after = ["-infinity", 0]; after; ) {
    const { deliveries, next } = await readAged(app.ctx.db.hot.sql, 1, { agedBefore: Date.now() + 1000, after });
    seen.push(deliveries.map(({ event_seq }) => event_seq));
    after = next;
  }
  expect(seen.map(({ length }) => length)).toEqual([400, 400, 100]);
  expect(new Set(seen.flat()).size).toBe(900);
});
