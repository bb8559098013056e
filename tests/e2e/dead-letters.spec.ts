import { expect, test } from "./support/fixtures";
import { addTargets, expectTotals, mend, postEvents, rowsOf } from "./support/scene";

const GROUPS = "Dead letters by target and cause";

test("groups by target and cause, and replays or discards one group", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  await addTargets(install, receiver, { nas: {} });
  receiver.respond = ({ id }) => (id.startsWith("gone") ? 410 : 401);
  const refused = await postEvents(install, 3, "refused");
  await postEvents(install, 2, "gone");
  await expectTotals(install, { dead_letter: 5 });
  mend(receiver);

  await page.goto("/dead-letters");
  const group = rowsOf(page, GROUPS).filter({ hasText: "did not accept the credentials (HTTP 401)" });
  await expect(group).toContainText("Check the target's authentication");
  await group.getByRole("button", { name: "nas" }).click();
  await expect(rowsOf(page, "Deliveries")).toHaveCount(3);

  await group.getByRole("button", { name: "Replay all" }).click();
  await page.getByRole("button", { name: "Replay 3 deliveries" }).click();
  await expect.poll(() => receiver.ids()).toEqual(refused);

  await expect(rowsOf(page, GROUPS)).toHaveCount(1);
  await rowsOf(page, GROUPS).getByRole("button", { name: "Discard" }).click();
  await expect(page.getByText("2 deliveries will be discarded.")).toBeVisible();
  receiver.respond = () => 410;
  await postEvents(install, 2, "late");
  await expectTotals(install, { dead_letter: 4 });
  await page.getByRole("button", { name: "Discard 2 deliveries" }).click();
  await expectTotals(install, { discarded: 2, dead_letter: 2, delivered: 3 });

  await page.goto("/dead-letters?q=late-1");
  await expect(rowsOf(page, GROUPS)).toContainText("1 of 2");
  await page.getByRole("button", { name: "Replay all" }).click();
  await expect(page.getByText("1 delivery will be replayed.")).toBeVisible();
  await install.ok("POST", "/api/emergency", { mode: "all" });
  await page.getByRole("button", { name: "Replay 1 delivery" }).click();
  await expect(page.getByRole("dialog")).toContainText("An emergency stop is in force. Lift it");
});

test("selects a row, the page or all that match, and rows hold still meanwhile", async ({
  page,
  install,
  receiver,
}) => {
  await addTargets(install, receiver, { nas: { breaker_threshold: 0 } });
  receiver.respond = () => 410;
  const wanted = await postEvents(install, 60, "wanted");
  await postEvents(install, 4, "other", { event: "file.uploaded" });
  await expectTotals(install, { dead_letter: 64 });

  await page.goto("/dead-letters?event=sync.completed");
  const rows = rowsOf(page, "Deliveries");
  const selection = page.getByRole("region", { name: "Selection" });
  const firstId = () => rows.first().locator("[data-opens]").getAttribute("data-opens");
  await rows.first().getByRole("checkbox").click();
  await expect(selection).toContainText("1 selected");

  const before = await firstId();
  wanted.push(...(await postEvents(install, 1, "late")));
  await expect(rowsOf(page, GROUPS)).toContainText("65");
  await page.waitForResponse(/api\/deliveries\?/);
  await page.waitForResponse(/api\/deliveries\?/);
  expect(await firstId()).toBe(before);

  await page.getByRole("checkbox", { name: "Select the page" }).click();
  await expect(selection).toContainText("50 selected");
  await selection.getByRole("button", { name: "Select all dead letters" }).click();
  await rows.first().getByRole("checkbox").click();
  await expect(selection).toContainText("60 dead letters selected");
  mend(receiver);
  await selection.getByRole("button", { name: "Replay" }).click();
  await page.getByRole("button", { name: "Replay 60 deliveries" }).click();

  await expectTotals(install, { delivered: 60, dead_letter: 5 });
  expect(receiver.ids()).toEqual(wanted.filter((id) => id !== "wanted-60"));
  await expect(rows).toHaveCount(1);
});

test("a target's page counts no events unasked, selects no discarded ones, and its history outlives it", async ({
  page,
  install,
  receiver,
}) => {
  await addTargets(install, receiver, { nas: { breaker_threshold: 0 } });
  receiver.respond = () => 410;
  await postEvents(install, 3, "discarded");
  await expectTotals(install, { dead_letter: 3 });
  await install.ok("POST", "/api/deliveries/discard", { filter: {} });
  const dead = await postEvents(install, 12, "dead");
  await expectTotals(install, { discarded: 3, dead_letter: 12 });
  mend(receiver);

  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  await page.goto("/targets/1");
  await page.getByRole("checkbox", { name: "Select the page" }).click();
  await page.getByRole("button", { name: "Select all 12 dead letters" }).click();
  await page.getByRole("region", { name: "Selection" }).getByRole("button", { name: "Replay" }).click();
  await page.getByRole("button", { name: "Replay 12 deliveries" }).click();
  await expect.poll(() => receiver.ids()).toEqual(dead);
  expect(asked.filter((url) => url.includes("backfill"))).toEqual([]);

  await page.getByRole("link", { name: /^Waiting 0/ }).click();
  await expect(page.getByRole("radio", { name: "Waiting" })).toBeChecked();
  await install.ok("DELETE", "/api/targets/1");
  await page.reload();
  await expect(page.getByRole("button", { name: /Remove the filter/ })).toContainText("nas, removed");
});
