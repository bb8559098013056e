import { expect, test } from "./support/fixtures";
import { addTargets, expectTotals, postEvents } from "./support/scene";

test("stops all sending, then resumes and replays what was stopped", async ({ page, install, receiver }) => {
  await page.goto("/");
  await addTargets(install, receiver, { nas: {} });
  await page.getByRole("button", { name: "Emergency stop" }).click();
  await page.getByRole("button", { name: "Stop sending" }).click();
  const banner = page.getByRole("alert").filter({ hasText: "Emergency stop." });
  await expect(banner).toContainText("Nothing is sent. admin@example.com stopped it");

  const ids = await postEvents(install, 4);
  await expectTotals(install, { dead_letter: 4 });
  expect(receiver.requests).toEqual([]);

  await page.goto("/settings?tab=emergency");
  await page.getByRole("button", { name: "Stop sending…" }).click();
  await page.getByLabel("What to stop").selectOption("data");
  await expect(page.getByRole("button", { name: "Weaken the stop" })).toBeDisabled();

  await page.goto("/events");
  await banner.getByRole("button", { name: "Resume" }).click();
  await expect(page.getByLabel("Replay the 4 stopped deliveries")).toBeChecked();
  await page.getByRole("button", { name: "Resume and replay" }).click();
  await expect(banner).toBeHidden();
  await expect.poll(() => receiver.ids()).toEqual(ids);
});

test("stops one account's data events, and resumes without a replay", async ({ page, install, receiver }) => {
  await addTargets(install, receiver, { nas: {} });
  await install.ok("POST", "/api/accounts", { provider: "gdrive", email: "work@example.com" });
  await page.goto("/settings?tab=emergency");
  await page.getByRole("button", { name: "Stop sending…" }).click();
  await page.getByLabel("What to stop").selectOption("data");
  await page.getByLabel("For", { exact: true }).selectOption("account:gdrive:work@example.com");
  await page.getByRole("button", { name: "Stop sending", exact: true }).click();
  const banner = page.getByRole("alert").filter({ hasText: "Emergency stop." });
  await expect(banner).toContainText("not sent for work@example.com");

  await postEvents(install, 1, "stopped");
  await postEvents(install, 1, "urgent", { event: "deletion.blocked" });
  await expect.poll(() => receiver.ids()).toEqual(["urgent-1"]);
  await postEvents(install, 1, "elsewhere", { scope: {} });
  await expectTotals(install, { dead_letter: 1, delivered: 2 });

  await banner.getByRole("button", { name: "Resume" }).click();
  await page.getByLabel("Replay the 1 stopped delivery").uncheck();
  await page.getByRole("dialog").getByRole("button", { name: "Resume", exact: true }).click();
  await expect(banner).toBeHidden();
  expect((await install.ok("GET", "/api/jobs")).items).toEqual([]);
  expect(receiver.ids()).toEqual(["urgent-1", "elsewhere-1"]);
});
