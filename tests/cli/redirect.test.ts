import { expect, test } from "vitest";
import { addTarget, hosted } from "@/tests/support/served";
import { startReceiver } from "@/tests/support/start-receiver";

test("the commands find an event, send it to a target that missed it, and rename that", async () => {
  const install = await hosted();
  const receiver = await startReceiver();
  const uploaded = (path) => ({ event: "file.uploaded", event_id: path[0], data: { path } });
  await install.ok("POST", "/api/events", [uploaded("taxes.pdf"), uploaded("notes.txt")]);
  await addTarget(install, "nsa", receiver.url);

  expect(await install.tierhook("events", "list", "--search", "TAXES")).toMatch(/quiet +File uploaded: taxes\.pdf\s*$/);
  expect(await install.tierhook("deliveries", "backfill", "nsa", "--search", "taxes")).toContain("Queued 1 delivery.");
  await expect.poll(() => receiver.ids()).toEqual(["t"]);
  expect(await install.tierhook("webhook", "rename", "nsa", "nas")).toContain("Renamed nsa to nas.");
});
