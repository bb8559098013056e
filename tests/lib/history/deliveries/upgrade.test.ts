import { expect, inject, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { applyMigrations, migrate } from "@/lib/install/migrate";
import { createDatabase } from "@/tests/support/database";

test("what the first release stored is counted by cause after the upgrade", async () => {
  const url = await createDatabase(inject("clusterUrl"), { template: "template0" });
  await withClient(url, async (client) => {
    await applyMigrations(client, 6);
    await client.query(`
      insert into tierhook.finished_deliveries (event_seq, slot, lane_id, created_at, schema_version, priority,
                                                state, category, last_status)
      select seq, 1, 1, now(), 1, false, state, category, status
      from (values (1, 'dead_letter', 'http_400', 401), (2, 'dead_letter', 'http_400', 422),
                   (3, 'dead_letter', 'http_400', 422), (4, 'delivered', null, 200)) old (seq, state, category, status);
      insert into tierhook.waiting_deliveries (event_seq, slot, lane_id, schema_version, priority, replays)
      values (5, 1, 1, 1, false, 0), (6, 1, 1, 1, false, 1)`);
  });
  await migrate(url);
  const { rows } = await withClient(url, (client) =>
    client.query("select state, cause, sum(count)::int from tierhook.lane_tallies group by 1, 2 order by 1, 2"),
  );
  expect(rows.map(Object.values)).toEqual([
    ["dead_letter", "401", 1],
    ["dead_letter", "422", 2],
    ["delivered", "", 1],
    ["pending", "", 1],
    ["pending", "replay", 1],
  ]);
});
