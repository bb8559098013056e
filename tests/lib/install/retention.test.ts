import { expect, test } from "vitest";
import { pruneStep } from "@/lib/queue/prune";
import { ago, DAY, startOutbox, target } from "@/tests/support/outbox";

test("a retention under a week holds for events that no target wanted too", async () => {
  const app = await startOutbox([target("a")], { TIERHOOK_RETENTION_DAYS: "1" });
  await app.seed([], { event_id: "old", received_at: ago(2 * DAY) });
  await app.seed([], { event_id: "new", received_at: ago(DAY / 2) });
  while (await pruneStep(app.ctx));
  expect(await app.sql("select event_id from events")).toEqual([{ event_id: "new" }]);
});

test("a closed problem goes with the retention, an open one stays, and neither keeps an event", async () => {
  const app = await startOutbox([target("a", { events: ["sync.*"] })], { TIERHOOK_RETENTION_DAYS: "1" });
  const post = (event, pair_id) => app.ok("POST", "/api/events", { event, event_id: pair_id, scope: { pair_id } });
  for (const pair of ["dead", "lately", "open"]) await post("sync.failed", pair);
  await post("deletion.blocked", "unwanted");
  await app.sql("update events set received_at = $1", [ago(3 * DAY)]);
  await app.sql(
    `with ended as (delete from waiting_deliveries returning *)
     insert into finished_deliveries (event_seq, slot, lane_id, state, category, created_at, finished_at, schema_version, priority)
     select event_seq, slot, lane_id, case event_seq when 1 then 'dead_letter' else 'discarded' end, 'http_500', $1, $1, 1, false
     from ended`,
    [ago(3 * DAY)],
  );
  for (const [pair, at] of Object.entries({ dead: ago(2 * DAY), lately: ago(DAY / 2) })) {
    await app.sql("update problems set closed_at = $2, closed_by = 'operator' where pair_uid = $1", [pair, at]);
  }
  await app.sql("insert into problem_hearers select id, 1, now() from problems");
  const told = { lane_id: 1, level: "problem", event_seq: 1, told_at: ago(40 * DAY), unsure: false, repeats: 0 };
  for (const { id, pair_uid } of await app.sql("select id, pair_uid from problems")) {
    await app.insert("tellings", { ...told, topic: pair_uid, open: true, problem_id: id });
  }
  expect(await app.sql("select from problem_events")).toHaveLength(4);

  while (await pruneStep(app.ctx));
  const column = async (query) => (await app.sql(query)).flatMap(Object.values);
  expect(await column("select event_id from events")).toEqual(["dead"]);
  expect(await column("select pair_uid from problems order by 1")).toEqual(["lately", "open", "unwanted"]);
  expect(await column("select topic from tellings order by 1")).toEqual(["open", "unwanted"]);
  expect(await column("select event_seq from problem_events")).toEqual([]);
  expect(await column("select lane_id from problem_hearers")).toHaveLength(3);
});
