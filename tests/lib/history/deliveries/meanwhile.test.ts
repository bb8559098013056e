import { expect, test } from "vitest";
import { startOutbox } from "@/tests/support/outbox";

const FINISH = `
  with gone as (delete from waiting_deliveries returning *)
  insert into finished_deliveries (event_seq, slot, lane_id, state, attempts, history, created_at, schema_version, priority)
  select event_seq, slot, lane_id, 'delivered', 1, '[{"attempt": 1, "at": 1, "latency_ms": 1, "status": 200}]',
         created_at, schema_version, priority from gone`;

/** Reads a new delivery again and again. Each time it is delivered after another of the read's statements. */
async function whileItFinishes(read) {
  const app = await startOutbox();
  const { db } = app.ctx;
  const { sql, atOneMoment } = db;
  let left = 0;
  const counted = (run) => async (text, values) => {
    const rows = await run(text, values);
    if (--left === 0) await sql(FINISH);
    return rows;
  };
  db.until = () => db;
  db.sql = counted(sql);
  db.atOneMoment = (work) => atOneMoment((inside) => work(counted(inside)));

  const answers = [];
  while (left <= 0) {
    await sql("delete from finished_deliveries");
    const [id] = await app.seed([{}]);
    left = answers.length + 1;
    answers.push(await read(app, id));
  }
  expect(answers.length).toBeGreaterThan(2);
  return answers;
}

test("a delivery that finishes while the list is read is on it once", async () => {
  for (const items of await whileItFinishes((app) => app.list())) expect(items).toHaveLength(1);
});

test("a list of what is pending shows nothing that has been delivered", async () => {
  const items = (await whileItFinishes((app) => app.list({ state: "pending" }))).flat();
  expect(new Set(items.map(({ state }) => state))).toEqual(new Set(["pending"]));
});

test("a delivery's state agrees with its attempts", async () => {
  for (const { state, history } of await whileItFinishes((app, id) => app.delivery(id))) {
    expect(history).toHaveLength(state === "delivered" ? 1 : 0);
  }
});
