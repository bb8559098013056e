import { EXAMPLE_TOML } from "../support/examples";
import { button, dialog, field, importToml } from "./support/config";
import { expect, test } from "./support/fixtures";
import { expectSound } from "./support/sound";

test("says in two steps why a pair does not notify a target, and who would get an event", async ({ page, install }) => {
  await page.goto("/");
  await importToml(install, EXAMPLE_TOML);
  const cells = (name) => page.getByRole("row", { name: new RegExp(`^${name}`) }).getByRole("cell");

  await page.getByRole("link", { name: "Resolver" }).click();
  // The file's secrets are in variables that the worker does not have.
  await expect(page.getByRole("row", { name: /Documents/ })).toContainText(/Nobody is told.*Lacks a secret/);
  await importToml(install, EXAMPLE_TOML.replace(/^auth = .*_env.*$/gm, ""));
  await page.reload();
  await expect(page.getByText(/Someone would be told of a blocked deletion in all/)).toBeVisible();
  await install.ok("POST", "/api/pairs", { uid: "taxes", label: "Taxes" });
  await install.ok("PUT", "/api/pairs/taxes/webhooks", { enabled: false });
  await page.reload();
  await expect(page.getByRole("row").nth(1)).toContainText(/^TaxesNobody is told of a blocked deletion.*Off/);
  await expect(page.getByRole("row", { name: /Documents/ })).toContainText("Gets itwith paths, overridden by the pair");
  await expectSound(page);
  await page.getByRole("link", { name: "Level by level" }).click();
  await page.getByRole("treeitem", { name: "Documents" }).click();
  await expect(page.getByRole("columnheader")).toHaveText([
    "Target",
    "Global",
    "work@example.com",
    "/home/me/Documents",
    "Result",
  ]);
  await expect(cells("home-assistant")).toHaveText([
    /./,
    /Defines it/,
    /Inherits/,
    /Switches it off/,
    "DroppedDisabled at pair /home/me/Documents.",
  ]);
  await expect(cells("ops-bus")).toHaveText([
    /./,
    /Defines it/,
    /OverridesSets Headers/,
    /Only deletion.blocked/,
    "Firesdeletion.blocked",
  ]);

  await field(page, "Event type").selectOption("conflict.detected");
  await expect(page.getByText("conflict.detected goes to 1 of 4 targets.")).toBeVisible();
  await expect(cells("ops-bus").last()).toContainText("not among its events at pair /home/me/Documents");
  await expectSound(page);
  await button(page, "See what compliance gets").click();
  await expect(page).toHaveURL(/preview=compliance/);
  await page.reload();
  await expect(dialog(page, "What compliance gets")).toContainText('"event": "conflict.detected"');
  await expectSound(page);
});
