import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CATEGORIES, STATES } from "@/lib/events/delivery";
import { hosted } from "@/tests/support/served";
import { runShellExamples } from "@/tests/support/shell-examples";
import { startReceiver } from "@/tests/support/start-receiver";

const page = readFileSync("docs/delivery.md", "utf8");

test("every state and category has a row", () => {
  expect([...STATES, ...CATEGORIES].filter((name) => !page.includes(`| \`${name}\` |`))).toEqual([]);
});

test("the examples replay a dead letter", async () => {
  const install = await hosted();
  const receiver = await startReceiver(() => (receiver.requests.length === 1 ? 410 : 200));
  await install.ok("PUT", "/api/webhooks", { targets: [{ name: "alerts", url: receiver.url, events: ["*"] }] });
  await install.ok("POST", "/api/events", { event: "pair.added", event_id: "missed" });
  await expect.poll(async () => (await install.ok("GET", "/api/deliveries")).items[0].state).toBe("dead_letter");

  await runShellExamples(page, install);
  await expect.poll(() => receiver.ids()).toEqual(["missed", "missed"]);
});
