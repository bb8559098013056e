import { expect, test } from "vitest";
import { runRewrites } from "@/lib/queue/rewrites/run";
import { numbered, startRunning } from "@/tests/support/running";

test("a rewrite takes a reminder at the edge of a step, and none that is newer than the change", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  for (const prefix of ["a", "b", "c"]) await app.post(numbered(700, { prefix }));
  const remind = (seq) =>
    app.sql(
      `insert into waiting_deliveries (event_seq, slot, lane_id, schema_version, priority, reminder, queued_under)
       select event_seq, 2, lane_id, schema_version, priority, true, (select config_version from installation)
       from waiting_deliveries where event_seq = $1`,
      [seq],
    );
  await remind(2000);
  for (const state of ["disabled", "active"]) await app.ok("PATCH", "/api/targets/1", { state });
  await remind(2100);
  while (await runRewrites(app.ctx));
  expect((await app.ok("GET", "/api/deliveries?state=pending")).items).toMatchObject([
    { id: "2100-2", reminder: true },
  ]);
});
