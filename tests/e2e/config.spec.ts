import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { EXAMPLE_TOML } from "../support/examples";
import { agree, button, dialog, EXAMPLE_PAIR, field, globalTargets, importToml, unfold } from "./support/config";
import { expect, signInAs, test } from "./support/fixtures";
import { addTargets, DOCUMENTS, postEvents } from "./support/scene";
import { expectSound } from "./support/sound";

const PAIR_BLOCK = "/api/pairs/documents/webhooks";
/** The page may be refreshing a level just as that is deleted. */
const LEVEL_GONE = /status of 404.*webhooks/;
const item = (page, name) => page.getByRole("treeitem", { name });
const card = (page, name) => page.getByRole("region", { name, exact: true });

test("overrides one field for one pair, shows what that changes, and resets it, the secrets untouched", async ({
  page,
  install,
  receiver,
}) => {
  await addTargets(install, receiver, { bus: { auth: { mode: "bearer", token: "bus-token" } } });
  await postEvents(install, 1);
  const own = {
    name: "own",
    define: true,
    url: `${receiver.url}/own`,
    events: ["*"],
    auth: { mode: "bearer", token: "own-token" },
  };
  const before = await install.ok("PUT", PAIR_BLOCK, { targets: [own] });
  await install.ok("PUT", "/api/accounts/webhooks?provider=gdrive&email=work@example.com", {
    targets: [{ name: "bus", headers: { "X-Tenant": "work" } }],
  });
  async function tested(name) {
    receiver.requests.length = 0;
    await button(page, `Test ${name}`).click();
    await expect.poll(() => receiver.requests.length).toBe(1);
    await expect(card(page, name)).toContainText("The test arrived");
    return receiver.requests[0];
  }

  await page.goto("/config");
  await item(page, "Documents").click();
  await expect(card(page, "bus")).toContainText("X-Tenant: workfrom account work@example.com");
  await button(page, "Override URL of bus").click();
  const form = dialog(page, "bus");
  await expect(field(form, "URL")).toBeFocused();
  await field(form, "URL").fill(`${receiver.url}/documents`);
  await unfold(form, "Authentication and");
  await expect(form.getByRole("group", { name: "Authentication" })).toContainText("Bearer tokenfrom global");
  await expectSound(page);
  await button(form, "Save").click();
  await expect(dialog(page, "Save bus?")).toContainText(
    new RegExp(`Pair Documents.*URL${receiver.url}/bus${receiver.url}/documents`),
  );
  await expectSound(page);
  expect(await install.ok("GET", PAIR_BLOCK)).toEqual(before);
  await agree(page, "Save bus?", "Save");

  expect((await install.ok("GET", PAIR_BLOCK)).targets[1]).toEqual({ name: "bus", url: `${receiver.url}/documents` });
  expect(await tested("bus")).toMatchObject({ path: "/documents", headers: { authorization: "Bearer bus-token" } });
  await button(page, "Reset URL of bus").click();
  await agree(page, "Reset URL of bus?", "Reset");
  expect(await install.ok("GET", PAIR_BLOCK)).toEqual(before);
  expect(await tested("bus")).toMatchObject({ path: "/bus", headers: { authorization: "Bearer bus-token" } });
  expect((await tested("own")).headers.authorization).toBe("Bearer own-token");

  // Events and headers are adjusted, so that later changes above still arrive.
  await button(page, "Override Events of bus").click();
  await form.getByRole("checkbox", { name: "sync.started" }).click();
  await unfold(form, "Headers");
  await button(form, "Override Extra headers").click();
  await button(form, "Leave out X-Tenant").click();
  await button(form, "Save").click();
  await agree(page, "Save bus?", "Save");
  const adjusted = { name: "bus", events_remove: ["sync.started"], headers_remove: ["X-Tenant"] };
  expect((await install.ok("GET", PAIR_BLOCK)).targets[1]).toEqual(adjusted);
});

test("switches targets and levels, sets defaults, and removes dependants with their target", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/);
  await addTargets(install, receiver, { bus: {}, other: {} });
  await postEvents(install, 1);
  await page.goto("/config?scope=account:gdrive:Work@Example.com");
  await field(page, "Send events").click();
  await expect(dialog(page, "Switch this level off?")).toContainText(/1 pair and 1 account.*busStops firing/);
  await agree(page, "Switch this level off?", "Switch off");

  await item(page, "Documents").click();
  await expect(card(page, "bus")).toContainText("Disabled at account work@example.com.");
  await field(page, "Send events").click();
  await agree(page, "Switch this level on?", "Switch on");
  await field(page, "Enable bus").click();
  await agree(page, "Switch bus off?", "Switch off");
  await button(page, "Edit defaults").click();
  await field(dialog(page, "Defaults"), "Time-out").fill("2.5");
  await expectSound(page);
  await button(dialog(page, "Defaults"), "Save").click();
  await agree(page, "Save the defaults?", "Save");
  const settings = { enabled: true, defaults: { timeout_seconds: 2.5 } };
  expect(await install.ok("GET", PAIR_BLOCK)).toEqual({ ...settings, targets: [{ name: "bus", enabled: false }] });
  await button(page, "Edit other").click();
  await unfold(dialog(page, "other"), "Sending and");
  await expect(page.getByRole("group", { name: "Time-out" })).toContainText("2.5 sfrom pair Documents (defaults)");
  await page.goBack();

  await item(page, "Global").click();
  await button(page, "More for bus").click();
  await page.getByRole("menuitem", { name: "Delete target" }).click();
  const question = dialog(page, "Delete bus?");
  await expect(question).toContainText("bus at pair Documents");
  await expect(button(question, "Delete target")).toBeDisabled();
  await expectSound(page);
  await field(question, "Remove them in the same step").click();
  await agree(page, "Delete bus?", "Delete target");
  expect((await globalTargets(install)).map(({ name }) => name)).toEqual(["other"]);
  expect(await install.ok("GET", PAIR_BLOCK)).toEqual(settings);
});

test("adds, edits and deletes accounts and pairs, whose names stay text", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(LEVEL_GONE);
  const markup = "<img src=x onerror=alert(1)>";
  await addTargets(install, receiver, { [markup]: { url: receiver.url, headers: { "X-Note": markup } } });
  await postEvents(install, 1);
  await page.goto("/config?scope=pair:documents");
  await expect(page.getByText("Discovered", { exact: true })).toBeVisible();

  await button(page, "Add account").click();
  await field(page, "Email").fill("home@example.com");
  await expectSound(page);
  await button(dialog(page, "Add an account"), "Add account").click();
  await expect(page.getByText("gdrive account with 0 pairs")).toBeVisible();
  await button(page, "Add pair").click();
  await field(page, "Label").fill(markup);
  await field(page, "ID").fill("a/b?c");
  await expectSound(page);
  await button(dialog(page, "Add a pair"), "Add pair").click();
  await expect(page.getByRole("heading", { name: markup })).toHaveCount(2);
  await expect(page.getByText("Pair of home@example.com")).toBeVisible();
  await field(page, `Enable ${markup}`).click();
  await expect(dialog(page, `Switch ${markup} off?`)).toContainText(`Pair ${markup}`);
  await expect(page.locator("img")).toHaveCount(0);
  await agree(page, `Switch ${markup} off?`, "Switch off");

  await postEvents(install, 1, "moved", { scope: { ...DOCUMENTS, pair_id: "a/b?c" } });
  await page.reload();
  await expect(page.getByText("An event placed this pair under account work@example.com")).toBeVisible();
  await expect(item(page, /has a warning/)).toHaveCount(1);
  await button(page, "More for this pair").click();
  await page.getByRole("menuitem", { name: "Edit pair" }).click();
  await field(page, "Account").selectOption("work@example.com (gdrive)");
  await button(dialog(page, "Edit the pair"), "Save").click();
  await expect(page.getByText("Pair of work@example.com")).toBeVisible();
  await expect(item(page, /has a warning/)).toHaveCount(0);

  for (const [kind, name] of [
    ["pair", markup],
    ["account", "home@example.com"],
  ]) {
    await item(page, name).click();
    await button(page, `More for this ${kind}`).click();
    await page.getByRole("menuitem", { name: `Delete ${kind}` }).click();
    await button(page, `Delete ${kind}`).click();
    await expect(item(page, "Global")).toHaveAttribute("aria-selected", "true");
    await expect(item(page, name)).toHaveCount(0);
  }
});

test("imports a file after showing its diff or all its errors, and exports one that changes nothing", async ({
  page,
  install,
  expectedErrors,
}) => {
  expectedErrors.push(/status of (412|422)/);
  await page.goto("/config?import=1");
  const importing = dialog(page, "Import a configuration");
  const choose = (text) =>
    importing
      .locator("[type=file]")
      .setInputFiles({ name: "config.toml", mimeType: "text/plain", buffer: Buffer.from(text) });
  await field(importing, "Or paste the TOML").fill(
    EXAMPLE_TOML.replace("max_attempts", "max_atempts").replace("sync.failed", "sync.faild"),
  );
  await button(importing, "Show the changes").click();
  await expect(importing.getByRole("alert")).toContainText(/Did you mean "max_attempts".*Did you mean "sync.failed"/);
  await expectSound(page);

  await choose(EXAMPLE_TOML);
  await expect(importing).toContainText(
    /Account work@example.comAdded.*complianceAdded.*Signed JWT · RS256 · \$CDS_AUDIT_KEY/,
  );
  await expectSound(page);
  await importing.getByRole("tab", { name: "What fires differently" }).click();
  await expect(importing).toContainText(/Pair \/home\/me\/Documents.*photo-indexerStarts firing/);
  expect(await install.ok("GET", "/api/webhooks")).toEqual({});

  await install.ok("PUT", "/api/webhooks", { defaults: { max_attempts: 3 } });
  await button(importing, "Import").click();
  await expect(importing).toContainText("Someone else saved meanwhile");
  await button(importing, "Show the changes").click();
  await button(importing, "Import").click();
  await expect(card(page, "ops-bus")).toBeVisible();
  await expect(page.getByRole("treeitem")).toHaveCount(4);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export" }).click();
  await button(page, "Import").click();
  await choose(await readFile(await (await download).path()));
  await expect(importing).toContainText("Nothing to import");
});

test("a tree of 50 accounts and 1,000 pairs draws only what is in view, and is searched by keyboard or on a phone", async ({
  page,
  install,
  receiver,
}) => {
  await addTargets(install, receiver, { bus: {} });
  const accounts = Array.from(
    { length: 50 },
    (_, n) => `[[accounts]]\nemail = "user${n}@example.com"\nprovider = "gdrive"`,
  );
  const pairs = Array.from(
    { length: 1000 },
    (_, n) =>
      `[[sync.pairs]]\nuid = "p${n}"\nlocal_path = "/data/folder-${n}"\naccount_id = "user${n % 50}@example.com"`,
  );
  await importToml(install, [...accounts, ...pairs].join("\n"));
  await page.goto("/config");
  await field(page, "Enable bus").click();
  await expect(dialog(page, "Switch bus off?")).toContainText("1,000 pairs, 50 accounts and global");
  await button(page, "Back").click();

  await page.keyboard.press("/");
  await page.keyboard.type("folder");
  await expect(item(page, "folder-100")).toBeVisible();
  expect(await page.getByRole("treeitem").count()).toBeLessThan(60);
  for (const key of ["ArrowDown", "End", "k", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("heading", { name: "/data/folder-949" })).toBeVisible();
  await expect(item(page, "folder-949")).toBeInViewport();
  await page.keyboard.press("/");
  await page.keyboard.type("folder-777");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/scope=pair(:|%3A)p777/);

  await page.goto("/config?scope=pair:p949");
  await expect(item(page, "folder-949")).toBeInViewport();
  await page.setViewportSize({ width: 390, height: 800 });
  await page.getByRole("button", { name: /^Scope:/ }).click();
  await page.keyboard.type("user7@");
  await expect(item(page, /folder-57$/)).toBeVisible();
  await expectSound(page);
  await item(page, /folder-57$/).click();
  await expect(page.getByText("Pair of user7@example.com")).toBeVisible();
});

test("a managed level is labelled and cannot be edited, and a bad file's error is shown", async ({ page, install }) => {
  const file = join(install.root, "tierhook.toml");
  await writeFile(file, EXAMPLE_TOML);
  await page.goto("about:blank");
  await install.serve.stop();
  const serve = await install.start("serve", { TIERHOOK_CONFIG_FILE: file });
  await page.goto(`/config?scope=${EXAMPLE_PAIR}&target=ops-bus`);
  await expect(page.getByText("A file owns this level")).toBeVisible();
  await expect(button(page, "Test ops-bus")).toBeVisible();
  await expect(
    page.getByRole("button", { name: /^(Edit|Override|Reset|Add a target)/ }).or(page.getByRole("switch")),
  ).toHaveCount(0);

  await writeFile(file, EXAMPLE_TOML.replace("max_attempts", "max_atempts"));
  serve.child.kill("SIGHUP");
  await expect.poll(async () => (await install.ok("GET", "/api/scopes")).managed_file.error).not.toBeNull();
  await item(page, "Photos").click();
  await expect(button(page, "Edit ops-bus")).toBeVisible();
  await page.reload();
  await expect(page.getByRole("alert").filter({ hasText: "file was refused" })).toContainText(
    'Did you mean "max_attempts"',
  );
  await expectSound(page);

  await item(page, "Global").click();
  await button(page, "Release the managed levels").click();
  await expectSound(page);
  await agree(page, "Release 3 managed levels?", "Release");
  await expect(button(page, "Edit ops-bus")).toBeVisible();
});

test("a viewer gets no control, form, URL or header value, and an operator only Test", async ({ page, install }) => {
  await importToml(install, EXAMPLE_TOML.replace('"work" }', '"tenant-value" }'));
  const main = page.getByRole("main");
  for (const [role, buttons, tabs] of [
    ["viewer", [], 4],
    ["operator", Array(4).fill(/Test/), 5],
  ]) {
    await signInAs(page, install, role);
    await page.goto(`/config?scope=${EXAMPLE_PAIR}&target=ops-bus&add=1&import=1&defaults=1`);
    await expect(card(page, "ops-bus")).toContainText("X-CDS-Tenantfrom account work@example.com");
    await expect(main.getByRole("button")).toHaveText(buttons);
    await expect(page.getByRole("switch").or(page.getByRole("dialog"))).toHaveCount(0);
    await expect(main).not.toContainText(/9900\/|tenant-value|Export/);

    await page.goto(`/resolver?scope=${EXAMPLE_PAIR}&event=deletion.blocked&preview=ops-bus`);
    await expect(main).toContainText("deletion.blocked goes to none of 4 targets for certain. 2 are incomplete.");
    await expect(main.getByRole("button").or(page.getByRole("dialog"))).toHaveCount(0);

    await page.goto("/settings?tab=users");
    await expect(page.getByRole("tab", { selected: true })).toHaveText("Your account");
    await expect(page.getByRole("tab")).toHaveCount(tabs);
  }
});

test("deleting an account offers to remove what its pairs built on its targets", async ({
  page,
  install,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/, LEVEL_GONE);
  await importToml(install, `${EXAMPLE_TOML}\n[[sync.pairs.webhooks.targets]]\nname = "compliance"\nmax_attempts = 1`);
  await page.goto("/config?scope=account:gdrive:work@example.com");
  await button(page, "More for this account").click();
  await page.getByRole("menuitem", { name: "Delete account" }).click();
  await expect(button(page, "Delete account")).toBeDisabled();
  await expect(page.getByRole("dialog")).toContainText(/For later events.*complianceStops firing/);
  await expectSound(page);
  await expect(page.getByRole("dialog")).toContainText("compliance at pair /home/me/Photos");
  expect((await install.ok("GET", "/api/accounts")).items).toHaveLength(1);
  await field(page, "Remove them in the same step").click();
  await button(page, "Delete account").click();
  await expect(item(page, "work@example.com")).toHaveCount(0);
  await item(page, "Photos").click();
  await expect(page.getByRole("heading", { level: 3 })).toHaveText(["ops-bus", "home-assistant"]);
});

test("says what switching off costs, and finds out that a save whose answer was lost is stored", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_CONNECTION_RESET/);
  await addTargets(install, receiver, { bus: {} });
  const [{ id }] = (await install.ok("GET", "/api/targets")).items;
  await install.ok("PATCH", `/api/targets/${id}`, { state: "paused" });
  await postEvents(install, 3);
  await page.goto("/resolver?event=file.uploaded");
  await expect(page.getByRole("row", { name: /^bus/ })).toContainText("PausedEvents wait until it is resumed");
  await expectSound(page);

  await page.goto("/config?import=1");
  const buffer = Buffer.from("\ufeff[webhooks]", "utf16le");
  await page.locator("input[type=file]").setInputFiles({ name: "config.toml", mimeType: "text/plain", buffer });
  await expect(page.getByRole("dialog")).toContainText("The file is in UTF-16");
  await button(page, "Cancel").click();

  await page.route(/\/api\/webhooks$/, async (route) => {
    if (route.request().method() !== "PUT") return route.continue();
    await install.ok("PUT", "/api/webhooks", route.request().postDataJSON());
    await route.abort("connectionreset");
  });
  await field(page, "Enable bus").click();
  await expect(dialog(page, "Switch bus off?")).toContainText(
    '3 deliveries waiting for "bus" will become dead letters',
  );
  await expectSound(page);
  await agree(page, "Switch bus off?", "Switch off");
  await expect(page.getByText("Switched bus off")).toBeVisible();
});
