import { expect, test } from "vitest";
import { addToken } from "@/tests/support/access";
import { ago, DAY, startOutbox, target } from "@/tests/support/outbox";

const MANY = 8000;
const OLD_ID = "9f2b0c14-7e83-4a51-b6d2-000000000001";
const READ = `select sum(pg_stat_get_xact_tuples_returned(oid))::bigint as rows
              from pg_class where relname ~ '^(events|waiting|finished)'`;

/** Counts the rows and index entries that the app's transactions read from the large tables. */
function countReads({ db }) {
  const counter = { rows: 0 };
  db.until = () => db;
  for (const method of ["byIndex", "atOneMoment"]) {
    const transaction = db[method];
    db[method] = (work) =>
      transaction(async (sql) => {
        const [before] = await sql(READ);
        const result = await work(sql);
        counter.rows += (await sql(READ))[0].rows - before.rows;
        return result;
      });
  }
  return counter;
}

test("no first page reads its way through the history, whatever the planner's statistics say", async () => {
  const app = await startOutbox(["a", "b", "rare"].map((name) => target(name)));
  // What is rare is also oldest, so that a scan from the newest would have to pass everything else.
  const rare = { type: "rare.type", pair_uid: "rare", account_provider: "p", account_email: "rare@example.com" };
  const few = [
    { lane: "rare" },
    { state: "retrying" },
    { state: "discarded" },
    { state: "dead_letter", category: "gone" },
  ];
  await app.seed(few, { ...rare, received_at: ago(9 * DAY) });
  await app.seed([], { event_id: OLD_ID, received_at: ago(9 * DAY) });
  await app.sql("analyze");
  await app.seedFinished(MANY, { at: ago(3 * DAY) });
  await app.seedFinished(MANY, { lane: "b", state: "delivered", at: ago(2 * DAY) });
  await app.sql(
    `insert into waiting_deliveries (event_seq, slot, lane_id, created_at, schema_version, priority)
     select event_seq, 1, lane_id, created_at, 1, false from finished_deliveries where state = 'delivered'`,
  );

  const shared = [
    "",
    "event=rare.type",
    "event=sync.*",
    "event_id=e1",
    "pair=rare",
    "account=rare@example.com",
    "q=rare",
    `q=${OLD_ID}`,
  ];
  shared.push(`since=${ago(DAY).toISOString()}`, `until=${ago(5 * DAY).toISOString()}`);
  const own = ["retrying", "discarded", "dead_letter", "delivered", "pending"].map((state) => `state=${state}`);
  own.push("category=gone", "category=http_500", `target=${await app.laneId("rare")}`, "event=sync.*&state=discarded");
  own.push(
    "event=sync.*&state=dead_letter",
    "cause=500",
    "category=http_500&cause=500",
    "category=http_500&cause=unknown",
  );
  const paths = [
    ...["status", "targets", "dead-letters"],
    ...[...shared, ...own].map((query) => `deliveries?${query}`),
    ...[...shared, "unwanted=true"].map((query) => `events?${query}`),
  ];
  // For others than viewers, a word is also looked for in every event's text.
  const viewer = { token: await addToken(app, "viewer") };
  const counter = countReads(app.ctx);
  for (const statistics of ["stale", "fresh"]) {
    for (const path of paths) {
      counter.rows = 0;
      await app.ok("GET", `/api/${path}`, undefined, path.endsWith("q=rare") ? viewer : {});
      expect.soft(counter.rows, `${path}, ${statistics}`).toBeLessThan(MANY / 4);
      expect.soft(counter.rows, path).toBeGreaterThan(0);
    }
    await app.sql("analyze");
  }
});
