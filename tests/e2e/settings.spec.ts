import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { agree, button, dialog, field } from "./support/config";
import { ADMIN, expect, signIn, test } from "./support/fixtures";
import { expectSound } from "./support/sound";

const open = (page, name) => page.getByRole("tab", { name }).click();

test("manages users, tokens and one's own password, and the audit log tells of it", async ({
  page,
  install,
  expectedErrors,
}) => {
  expectedErrors.push(/status of (409|422)/);
  await page.goto("/settings");
  await button(page, "Add user").click();
  await field(page, "Email").fill("ann@example.com");
  await page.keyboard.press("Enter");
  await expect(field(page, "Password")).toHaveAccessibleDescription(/single sign-on is not set up/);
  await expectSound(page);
  await field(page, "Password").fill("ann's password");
  await page.keyboard.press("Enter");
  await button(page, "Edit ann@example.com").click();
  await field(page, "Role").selectOption("operator");
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: "ann@example.com" })).toContainText("Operator");
  await button(page, `Remove ${ADMIN.email}`).click();
  await button(page, "Remove user").click();
  await expect(page.getByRole("dialog")).toContainText("is the last admin");
  await button(page, "Cancel").click();
  await button(page, "Remove ann@example.com").click();
  await button(page, "Remove user").click();
  await expect(page.getByRole("row")).toHaveCount(2);

  await open(page, "Tokens");
  await button(page, "Make a token").click();
  await field(page, "Name").fill("<b>daemon</b>");
  await page.keyboard.press("Enter");
  const token = await page.getByRole("region", { name: "token", exact: true }).textContent();
  const post = async () => (await install.call("POST", "/api/events", { event: "sync.started" }, { token })).status;
  await expectSound(page);
  await button(page, "Done").click();
  expect(await post()).toBe(202);
  await expect(page.getByRole("row", { name: "<b>daemon</b>" })).not.toContainText("Never");
  await expect(page.getByText(token)).toHaveCount(0);
  await button(page, "Revoke <b>daemon</b>").click();
  await button(page, "Revoke token").click();
  await expect(page.getByText("No tokens yet")).toBeVisible();
  expect(await post()).toBe(401);

  await open(page, "Audit log");
  await page.getByRole("searchbox").fill("ann@");
  await expect(page.getByRole("row")).toHaveCount(4);
  await field(page, "Action").selectOption("Changed a role");
  await expect(page.getByRole("row")).toHaveCount(2);
  await button(page, "Changed a role").click();
  await expect(dialog(page, "Changed a role")).toContainText(/ann@example.com.*admin@example.com.*Rolevieweroperator/);
  await expectSound(page);
  await page.keyboard.press("Escape");

  await open(page, "Your account");
  await field(page, "Current password").fill("not my password");
  await field(page, "New password").fill("a brand new password");
  await page.keyboard.press("Enter");
  await expect(field(page, "Current password")).toHaveAccessibleDescription("This is not your current password.");
  await field(page, "Current password").fill(ADMIN.password);
  await page.keyboard.press("Enter");
  await expect(page.getByText("Your password is changed")).toBeVisible();
  await signIn(page, { ...ADMIN, password: "a brand new password" });
});

test("an open page neither undoes another admin's change nor misses one", async ({ page, install, expectedErrors }) => {
  expectedErrors.push(/status of (403|422)/);
  const ann = { email: "ann@example.com", password: ADMIN.password };
  const { id } = await install.ok("POST", "/api/users", { ...ann, role: "admin" });
  await signIn(page, ann);
  for (const role of ["admin", "ingest"]) {
    const body = JSON.stringify({ name: `ann's ${role} token`, role });
    await page.evaluate((body) => fetch("/api/tokens", { method: "POST", body }), body);
  }
  await signIn(page, ADMIN);
  await page.goto("/settings?tab=tokens");
  await expect(page.getByRole("row", { name: "ann's admin token" })).toContainText(ann.email);
  await open(page, "Users");

  await button(page, "Edit ann@example.com").click();
  await field(page, "Role").selectOption("viewer");
  await expect(field(page, "Revoke ann's admin token")).toBeChecked();
  await expectSound(page);
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: ann.email })).toContainText("Viewer");
  expect((await install.ok("GET", "/api/tokens")).items).toMatchObject([{ role: "ingest" }]);

  await button(page, "Edit ann@example.com").click();
  await install.ok("PATCH", `/api/users/${id}`, { role: "operator" });
  await field(page, "New password").fill("a brand new password");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page.getByRole("row", { name: ann.email })).toContainText("Operator");

  await button(page, `Edit ${ADMIN.email}`).click();
  await field(page, "New password").fill("a brand new password");
  await button(page, "Save").click();
  await expect(field(page, "Current password")).toHaveAccessibleDescription(/Needed to change your own/);
  await button(page, "Cancel").click();

  await install.ok("PATCH", `/api/users/${id}`, { role: "admin" });
  await install.ok("PATCH", "/api/users/1", { role: "viewer" });
  await expect(page.getByText("Your role is now viewer")).toBeVisible();
  await expect(page.getByRole("tab", { name: "Users" })).toHaveCount(0);

  await install.ok("POST", "/api/emergency", { scope: "global", mode: "all" });
  await page.setViewportSize({ width: 390, height: 700 });
  await open(page, "API reference");
  await page.getByRole("tabpanel").getByRole("listitem").last().scrollIntoViewIfNeeded();
  await expect(page.getByText("Emergency stop.")).toBeInViewport();
});

test("switches private addresses, adds an event type that targets can name, and reads the API reference", async ({
  page,
  install,
}) => {
  await page.goto("/settings?tab=egress");
  await field(page, "Allow private addresses").click();
  await agree(page, "Refuse private addresses?", "Refuse");
  expect(await install.ok("GET", "/api/webhooks")).toEqual({ allow_private_addresses: false });
  await field(page, "Allow private addresses").click();
  await expect(field(page, "Allow private addresses")).toBeChecked();
  expect(await install.ok("GET", "/api/webhooks")).toEqual({ allow_private_addresses: true });

  await open(page, "Event catalogue");
  await button(page, "deletion.blocked").click();
  await expect(
    dialog(page, "deletion.blocked")
      .getByRole("listitem")
      .filter({ hasText: /^count/ }),
  ).toContainText("integer");
  await expectSound(page);
  await page.keyboard.press("Escape");
  await button(page, "Add a type").click();
  await field(page, "Type").fill("order.created");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row", { name: "order.created" })).toContainText("Added");

  await open(page, "API reference");
  const { paths } = await install.ok("GET", "/api/openapi.json");
  await expect(page.getByRole("tabpanel").getByRole("listitem")).toHaveCount(
    Object.values(paths).flatMap(Object.keys).length,
  );
  await page.getByRole("searchbox").fill("put /api/webhooks");
  await page.getByRole("button", { name: "Replace the global block" }).click();
  const panel = dialog(page, "PUT /api/webhooks");
  await panel
    .getByRole("listitem")
    .filter({ hasText: /^targets/ })
    .first()
    .getByRole("button")
    .click();
  await expect(panel).toContainText(/Least role: admin.*dry_run.*retry_on"transient" \| "any"/);
  await expectSound(page);

  await page.goto("/config?add=1");
  await page.getByRole("radio", { name: "Let me choose" }).click();
  await expect(page.getByRole("checkbox", { name: "order.created" })).not.toBeChecked();
});

test.describe(() => {
  test.use({ ownProcesses: true, env: { TIERHOOK_BACKUP_KEEP: "7" } });

  test("says why a backup failed, and shows the one that is made next", async ({ page, install }) => {
    const folder = join(install.dataDir, "backups");
    writeFileSync(folder, "");
    await page.goto("/settings?tab=storage");
    await button(page, "Back up now").click();
    await expect(page.getByRole("tabpanel")).toContainText("could not be written to its folder");
    rmSync(folder);
    await button(page, "Back up now").click();
    await expect(page.getByRole("tabpanel")).toContainText(
      /Stop Tierhook, and run .* restore .*--replace.*on the same disk.*are free/,
    );
    await expect(page.getByRole("tabpanel")).not.toContainText("could not be written");
    await expectSound(page);
  });
});
