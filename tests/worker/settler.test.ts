import { expect, test } from "vitest";
import { CLOSED } from "@/lib/policy/breaker";
import { noAttempts } from "@/lib/queue/report";
import { settle } from "@/lib/queue/settle";
import { startRunning } from "@/tests/support/running";
import { Settler } from "@/worker/settler";

test("a flood of results is written in parts, and a lane with few does not queue behind it", async () => {
  const targets = Object.fromEntries(Array.from({ length: 25 }, (_, n) => [`t${n}`, {}]));
  const app = await startRunning(targets, { worker: false });
  const lanes = await app.sql("select id, fence, breaker_epoch from lanes order by id");
  const written = [];
  const settler = new Settler((text, values) => {
    written.push(values.lanes);
    return app.ctx.db.hot.sql(text, values);
  }, expect.unreachable);

  const verdict = { event_seq: 1, slot: 1, replays: 0, state: "dead_letter" } as const;
  let settled = 0;
  for (const lane of lanes) {
    const verdicts = Array.from({ length: lane === lanes.at(-1) ? 1 : 500 }, () => ({ ...verdict }));
    const report = () => ({ lane, breaker: CLOSED, stats: noAttempts(), verdicts });
    settler.soon({ unreported: verdicts.length, report, settled: () => settled++, leave: expect.unreachable }, false);
  }
  await expect.poll(() => settled).toBe(25);
  expect(written.map((ids) => ids.length)).toEqual([11, 10, 4]);
  expect(written[0]).toContain(lanes.at(-1).id);
});

test("two messages that were in flight together are settled together", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  const [lane] = await app.sql("select id, fence, breaker_epoch from lanes");
  const verdicts = [1, 2].map((n) => ({
    ...{ event_seq: n, slot: 1, replays: 0, state: "delivered" },
    told: { tellings: [], budgets: [{ lane_id: lane.id, sender: "", last_at: n, ages: [n], parts: 0 }] },
  }));
  expect(await settle(app.ctx.db.hot.sql, [{ lane, breaker: CLOSED, stats: noAttempts(), verdicts }])).toEqual([
    "settled",
  ]);
  expect(await app.sql("select ages from budgets")).toEqual([{ ages: [2] }]);
});
