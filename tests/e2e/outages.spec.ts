import { freePort } from "../support/processes";
import { browserUrl } from "./support/browser";
import { expect, SERVER_AWAY, test } from "./support/fixtures";
import { addTargets, expectTotals, postEvents } from "./support/scene";

test.use({ ownProcesses: true });
// One after another, since they mostly wait: side by side they would leave the cores idle.
test.describe.configure({ mode: "default" });

test("with the worker stopped every page says so, and a replay waits where it can be cancelled", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  await page.goto("/");
  expectedErrors.push(/status of 503/);
  const { nas } = await addTargets(install, receiver, { nas: {} });
  receiver.respond = () => 410;
  await postEvents(install, 3);
  await expectTotals(install, { dead_letter: 3 });
  const banner = page.getByRole("alert").filter({ hasText: "No worker is running." });

  // Frozen, a worker stops renewing its lease, and serve cannot replace it.
  const frozen = [install.serve.pid, install.serve.pidOf("worker")];
  for (const pid of frozen) process.kill(pid, "SIGSTOP");
  try {
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(
      "Nothing is being sent, because no worker is running.",
      { timeout: 40_000 },
    );
    for (const address of [
      "/",
      `/targets/${nas}`,
      "/deliveries",
      "/events",
      "/config",
      "/resolver",
      "/settings",
      "/dead-letters",
    ]) {
      await page.goto(address);
      await expect(banner, address).toBeVisible();
    }

    await page.getByRole("button", { name: "Replay all" }).click();
    await page.getByRole("button", { name: "Replay 3 deliveries" }).click();
    await expect(page.getByRole("progressbar")).toBeVisible();
    await page.reload();
    await expect(page.getByText("Replaying 0 of 3")).toBeVisible();
    await page.getByRole("button", { name: "Cancel" }).click();
    await expect(page.getByText("Cancelled. Replayed 0 deliveries.")).toBeVisible();
  } finally {
    for (const pid of frozen) process.kill(pid, "SIGCONT");
  }
  await expect(banner).toBeHidden();
  expect(receiver.requests).toHaveLength(3);
});

test("a lost connection is said, never shown as healthy, and the page recovers", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  await page.goto("/");
  expectedErrors.push(SERVER_AWAY);
  await addTargets(install, receiver, { nas: {} });
  await postEvents(install, 1);
  const headline = page.getByRole("heading", { level: 1 });
  await expect(page.getByRole("table", { name: "Targets" })).toContainText("Healthy");

  await page.context().setOffline(true);
  await expect(headline).toHaveText("Health is unknown while the connection is lost.");
  await page.context().setOffline(false);
  await expect(headline).toHaveText("All is well.");

  await install.serve.stop();
  await expect(page.getByRole("alert").filter({ hasText: "Connection lost." })).toBeVisible();
  await expect(headline).toHaveText("Health is unknown while the connection is lost.");
  await expect(page.getByText("Healthy", { exact: true })).toBeHidden();

  await install.start("serve");
  await expect(headline).toHaveText("All is well.");
  await expect(page.getByText("Connection lost.")).toBeHidden();
});

test("with the database away a page says so, and comes back by itself", async ({ page, install, expectedErrors }) => {
  expectedErrors.push(/status of 50[03]/, /Server Components render|Minified React error #441/);
  // A second web process, which outlives the database that serve runs.
  const env = { PORT: String(await freePort()) };
  await install.start("web", env);
  await page.goto(`${browserUrl({ env })}/events`);
  await expect(page.getByText("No events yet")).toBeVisible();

  await install.serve.stop();
  await expect(page.getByText("Tierhook cannot reach its database.")).toBeVisible();
  await page.getByRole("button", { name: /^admin@/ }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByText("You are not signed out")).toBeVisible();
  await page.reload();
  await expect(page.getByRole("heading", { name: "The database is away" })).toBeVisible();

  await install.start("serve");
  await expect(page.getByText("No events yet")).toBeVisible();
});
