import { Webhook } from "standardwebhooks";
import { expect, readClipboard, signInAs, test } from "./support/fixtures";
import { addTargets, expectTotals, failOn, mend, postEvents, rowsOf } from "./support/scene";
import { expectSound } from "./support/sound";

const troubles = (page) => page.getByRole("list", { name: "What is wrong" }).locator("> li");

test("shows which target is broken, why and since when, without a click", async ({ page, install, receiver }) => {
  await page.goto("/");
  await addTargets(install, receiver, { alpha: {}, zulu: { breaker_threshold: 3, breaker_probe_seconds: 200 } });
  await postEvents(install, 1, "fine");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("All is well.");
  await expectTotals(install, { delivered: 2 });

  failOn(receiver, "/zulu", 503);
  await postEvents(install, 5);

  await expect(page.getByRole("heading", { level: 1 })).toHaveText("1 target is down.");
  const [worst, other] = [rowsOf(page, "Targets").nth(0), rowsOf(page, "Targets").nth(1)];
  await expect(worst).toContainText(
    /zulu.*Down.*for \d+ s · next probe in \d min.*The receiver is unavailable \(HTTP 503\)/,
  );
  await expect(worst.getByRole("img", { name: /Last 24 hours: 1 delivered, \d failed/ })).toBeVisible();
  await expect(worst.getByRole("link", { name: "5", exact: true })).toBeVisible();
  await expect(other).toContainText(/alpha.*Healthy/);
  await expect(troubles(page)).toHaveText([/^Target down: zulu/]);

  const since = worst.locator("time").first();
  await since.hover();
  const local = new Date(await since.getAttribute("datetime")).toLocaleTimeString("en-GB", {
    timeZone: "Pacific/Chatham",
  });
  await expect(page.getByRole("tooltip")).toContainText(local);

  await worst.getByRole("link", { name: "zulu" }).click();
  await expect(page.getByRole("status").filter({ hasText: "The queue waits" })).toContainText(
    /breaker is open.*Next probe: in/,
  );
  await expect(page.getByRole("figure").filter({ hasText: "Failed attempts" }).getByRole("application")).toBeVisible();
  await page.getByRole("radio", { name: "1 hour" }).click();
  await expect(page).toHaveURL(/range=1h/);
  await expect(rowsOf(page, "Deliveries")).toHaveCount(6);
  await expect(rowsOf(page, "Scopes that use it").first()).toContainText("Global");
});

test("names what is broken on a phone's first screen, where it is acknowledged, muted and closed", async ({
  page,
  install,
  receiver,
}) => {
  await page.goto("/");
  await page.setViewportSize({ width: 390, height: 844 });
  await addTargets(install, receiver, { phone: { format: "ntfy", when: "event != 'fan.alert'" } });
  const report = (event, title, level = "problem") => ({ event, title, level });
  await install.ok("POST", "/api/events", [
    report("nas.alert", "Array <b>degraded</b>", "urgent"),
    report("backup.failed", "Backup of srv1 failed"),
    report("uptime.down", "Jellyfin is down"),
    report("fan.alert", "Fan is slow"),
  ]);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("4 problems are open.");
  const rows = troubles(page);
  await expect(rows).toHaveText([
    /^Array <b>degraded<\/b>Urgent.*told phone/,
    /^Jellyfin is down/,
    /^Backup of srv1 failed/,
    /^1 problem that nobody was told ofFan is slow/,
  ]);
  await expect(page.getByRole("link", { name: "phone" })).toBeInViewport();
  await expectSound(page);

  await rows.first().getByRole("button", { name: "Acknowledge" }).click();
  await expect(rows.first()).toContainText("acknowledged");

  const backup = rows.filter({ hasText: "Backup" });
  await backup.getByRole("button", { name: "Mute or close" }).click();
  await page.getByRole("menuitem", { name: "Mute" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("What").selectOption("Everything that names…");
  await dialog.getByLabel("Name", { exact: true }).fill("srv1");
  await expect(dialog.getByRole("status")).toHaveText("It matches 1 open problem now.Backup of srv1 failed");
  await expectSound(page);
  await dialog.getByRole("button", { name: "Mute" }).click();
  await expect(backup).toContainText("muted");

  await page.goto("/problems");
  await page.getByRole("button", { name: /^Lift the mute of everything that names “srv1”/ }).click();
  await expect(page.getByText(/muted/i)).toHaveCount(0);
  await page.getByRole("button", { name: "Jellyfin is down" }).click();
  await expect(page).toHaveURL("/problems?open=3");
  await expect(dialog.getByRole("link", { name: /Jellyfin is down/ })).toHaveAttribute("href", /^\/events\?open=/);
  await expectSound(page);
  await dialog.getByRole("button", { name: "Close problem" }).click();
  await page.getByRole("button", { name: "Close the problem" }).click();
  await expect(dialog).toContainText(/Closed .*, by hand/);

  await signInAs(page, install, "viewer");
  await expect(rows).toHaveText([/^nas\.alert/, /^backup\.failed/, /^1 problem that nobody/]);
  await expect(page.getByRole("button", { name: /Acknowledge|Mute/ })).toHaveCount(0);
});

test.describe("the link in a message", () => {
  test.use({
    signedIn: false,
    javaScriptEnabled: false,
    ownProcesses: true,
    env: { TIERHOOK_PUBLIC_URL: "http://nas.test" },
  });

  test("acknowledges its problem with no session and no script", async ({ page, install, receiver }) => {
    await addTargets(install, receiver, { phone: { format: "ntfy" } });
    await install.ok("POST", "/api/events", { event: "nas.alert", level: "urgent", title: "Array degraded" });
    await expect.poll(() => receiver.requests).toHaveLength(1);
    const { pathname } = new URL(receiver.requests[0].json.actions[0].url);

    await page.goto(pathname);
    await expect(page.getByRole("blockquote")).toContainText("Array degraded");
    await page.getByRole("button", { name: "Acknowledge" }).click();
    await expect(page.getByRole("heading")).toHaveText("Acknowledged");
    expect((await install.ok("GET", "/api/status")).problems).toMatchObject({ open: 1, unacknowledged: 0 });
    expect(install.serve.output()).not.toContain(pathname.slice("/ack/".length));
  });
});

test("replays what one target missed in two clicks, the count shown first", async ({ page, install, receiver }) => {
  await page.goto("/");
  await addTargets(install, receiver, { nas: {}, other: {} });
  receiver.respond = () => 401;
  const ids = await postEvents(install, 7);
  await expectTotals(install, { dead_letter: 14 });
  mend(receiver);

  await rowsOf(page, "Targets")
    .filter({ hasText: "nas" })
    .getByRole("button", { name: "Replay what it missed" })
    .click();
  await expect(page.getByRole("dialog")).toContainText("7 deliveries will be replayed.");
  expect(receiver.requests).toEqual([]);
  await page.getByRole("button", { name: "Replay 7 deliveries" }).dblclick();

  await expect(page.getByText("Replayed 7 deliveries.")).toBeVisible();
  await expectTotals(install, { delivered: 7, dead_letter: 7 });
  expect(receiver.ids()).toEqual(ids);
  expect(receiver.ids("/other")).toEqual([]);
});

test("tests, pauses and resumes a target from its row", async ({ page, install, receiver }) => {
  await page.goto("/");
  await addTargets(install, receiver, { nas: {} });
  const row = rowsOf(page, "Targets");
  failOn(receiver, "/nas", 404);
  await row.getByRole("button", { name: "Test" }).click();
  await expect(page.getByText("The receiver has nothing at this path (HTTP 404). Check the path")).toBeVisible();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("1 target is degraded.");
  mend(receiver);
  await row.getByRole("button", { name: "Test" }).click();
  await expect(page.getByText("nas took the test")).toBeVisible();
  expect(receiver.requests.map(({ json }) => json.event)).toEqual(["webhook.test"]);

  await row.getByRole("button", { name: "Pause" }).click();
  await expect(row).toContainText("Paused");
  await postEvents(install, 2);
  await expect(row.getByRole("link", { name: "2", exact: true })).toBeVisible();
  expect(receiver.requests).toHaveLength(1);
  await row.getByRole("button", { name: "Resume" }).click();
  await expectTotals(install, { delivered: 2 });
});

test("rotates a signing secret, and disables a target", async ({ page, install, receiver, expectedErrors }) => {
  // The page may count what the target could catch up on before it reads that it is disabled.
  expectedErrors.push(/status of 409.*backfill/);
  const { nas } = await addTargets(install, receiver, { nas: { signature: { scheme: "standard" } } });
  await page.goto(`/targets/${nas}`);
  await page.getByRole("button", { name: "Rotate the secret" }).click();
  await page.getByRole("button", { name: "Rotate", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("whsec_");
  await page.mouse.click(5, 5);
  await page.getByRole("button", { name: "Copy signing secret" }).click();
  const secret = await readClipboard(page);
  await page.getByRole("button", { name: "Done" }).click();
  await expect(page.getByRole("main")).toContainText(/The previous secret still signs beside it. That ends in 2[34] h/);

  await postEvents(install, 1);
  await expectTotals(install, { delivered: 1 });
  const [{ text, headers }] = receiver.requests;
  expect(new Webhook(secret).verify(text, headers)).toMatchObject({ event_id: "event-1" });

  await page.getByRole("button", { name: "More" }).click();
  await page.getByRole("menuitem", { name: "Disable" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Disable" }).click();
  await expect(page.getByText("This target is disabled.")).toBeVisible();
  expect((await install.ok("GET", `/api/targets/${nas}`)).state).toBe("disabled");
});

test("of 1,000 targets it loads the worst 50, and finds any other", async ({ page, install, receiver }) => {
  await page.goto("/");
  const idle = Array.from({ length: 999 }, (_, index) => [`idle-${index}`, { events: ["pair.added"] }]);
  await addTargets(install, receiver, { ...Object.fromEntries(idle), zulu: {} });
  failOn(receiver, "/zulu", 410);
  await postEvents(install, 1);

  const rows = rowsOf(page, "Targets");
  await expect(rows.first()).toContainText(/zulu.*Degraded/);
  await expect(rows).toHaveCount(50);
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(rows).toHaveCount(100);
  await page.getByRole("searchbox").fill("idle-987");
  await expect(rows).toHaveText([/idle-987/]);
  await expect(page).toHaveURL("/?q=idle-987");
});
