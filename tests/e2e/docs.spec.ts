import { readFileSync } from "node:fs";
import { expect, test } from "./support/fixtures";
import { addTargets, expectTotals, postEvents, rowsOf } from "./support/scene";

test("each address in the manual shows what it says", async ({ page, install, receiver }) => {
  await addTargets(install, receiver, { nas: { events: ["sync.*", "file.*"], retry_base_seconds: 600 } });
  receiver.respond = ({ id }) => ({ "refused-1": 401, "waiting-1": 500 })[id] ?? 200;
  await postEvents(install, 1, "fine", { event: "sync.started" });
  await postEvents(install, 1, "refused", { event: "file.moved" });
  await postEvents(install, 1, "waiting", { event: "file.deleted" });
  await postEvents(install, 1, "unwanted", { event: "pair.added" });
  await expectTotals(install, { delivered: 1, dead_letter: 1, retrying: 1 });

  const addresses = readFileSync("docs/dashboard.md", "utf8").match(/(?<=^\| `)\/[\w-]+\?[^`]+/gm);
  const shown = ["file.deleted", "sync.started", "file.moved", "pair.added"];
  expect(addresses).toHaveLength(shown.length);
  for (const [index, address] of addresses.entries()) {
    await page.goto(address);
    await expect(rowsOf(page, "Deliveries").or(rowsOf(page, "Events"))).toHaveText([new RegExp(shown[index])]);
  }
});
