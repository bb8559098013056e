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
