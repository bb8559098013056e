import { expect, test } from "./support/fixtures";
import { addTargets, expectTotals, mend, postEvents, rowsOf } from "./support/scene";

test("a list works by keyboard alone", async ({ page, install, receiver }) => {
  await addTargets(install, receiver, { nas: {} });
  receiver.respond = () => 410;
  await postEvents(install, 4);
  await postEvents(install, 1, "junk-xr", { event: "file.uploaded" });
  await expectTotals(install, { dead_letter: 5 });
  mend(receiver);
  const rows = rowsOf(page, "Deliveries");
  const panel = page.getByRole("dialog");
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };

  await page.goto("/deliveries");
  await expect(rows).toHaveCount(5);
  await keys("j", "j", "j", "k", "Enter");
  await expect(panel).toContainText("event-4");
  await keys("j");
  await expect(panel).toContainText("event-3");
  await keys("Escape");
  await expect(rows.nth(1).getByRole("button", { name: "Sync finished" })).toBeFocused();

  await keys("r");
  await expect.poll(() => receiver.ids()).toEqual(["event-4"]);

  await keys("j", "x", "j", "x", "r");
  await expect(page.getByRole("button", { name: "Replay 2 deliveries" })).toBeEnabled();
  await keys("Tab", "Enter");
  await expect.poll(() => receiver.ids()).toEqual(["event-4", "event-2", "event-3"]);

  await expect(panel).toBeHidden();
  await page.goto("/dead-letters");
  await expect(rows).toHaveCount(2);
  await keys("j", "j", "j", "r");
  await expect(rows).toHaveCount(1);
  await keys("j");
  await expect(rows.getByRole("button", { name: "File uploaded" })).toBeFocused();

  await page.goto("/deliveries");
  await expect(rows).toHaveCount(5);
  await keys("/");
  await page.keyboard.type("junk-xr");
  await expect(rows).toHaveText([/file.uploaded.*Dead letter/]);
});

test("Ctrl-K jumps to a page, a setting, a target, a pair or an event", async ({ page, install, receiver }) => {
  await page.goto("/");
  const { archive } = await addTargets(install, receiver, { archive: {} });
  await postEvents(install, 1, "needle");
  for (const [typed, choice, url] of [
    ["dead", "Dead letters", "/dead-letters"],
    ["backup", "Backups and disk", "/settings?tab=storage"],
    ["archi", "archive", `/targets/${archive}`],
    ["docum", "Documents", /config\?scope=pair(:|%3A)documents/],
    ["needle-1", "Events matching", "/events?q=needle-1"],
  ]) {
    // The lists of targets and pairs come late, as over a slow network.
    await page.reload({ waitUntil: "networkidle" });
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    let release = () => {};
    const typingDone = new Promise((resolve) => {
      release = resolve;
    });
    await page.route(/limit=1000/, (route) => typingDone.then(() => route.continue()));
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox", { name: "Jump to" }).fill(typed);
    release();
    await expect(page.getByRole("option", { selected: true })).toContainText(choice);
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(url);
  }
  await expect(rowsOf(page, "Events")).toHaveCount(1);
});
