import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { parse } from "smol-toml";
import { Webhook } from "standardwebhooks";
import { freePort } from "../support/processes";
import { button, dialog, field } from "./support/config";
import { expect, readClipboard, test } from "./support/fixtures";
import { expectSound } from "./support/sound";

const run = promisify(execFile);

test("leads from an empty install to a tested target and a first real event", async ({
  page,
  install,
  receiver,
  baseURL,
}) => {
  await page.goto("/");
  await button(page, "Send to a program").click();
  const form = dialog(page, "Add a target");
  await field(form, "Name").fill("my-receiver");
  await field(form, "URL").fill(`${receiver.url}/hook`);
  await button(form, "Add target").click();
  const shown = dialog(page, "Signing secret of my-receiver");
  const secret = await shown.getByText(/^whsec_/).textContent();
  await expectSound(page);
  await button(shown, "Done").click();

  receiver.respond = () => 404;
  await button(page, "Send a test").click();
  await expect(page.getByText("Check the path in the target's URL.")).toBeVisible();
  receiver.respond = () => 200;
  await button(page, "Test again").click();
  await expect(page.getByText("The test arrived")).toBeVisible();

  await button(page, "Edit target").click();
  await field(dialog(page, "my-receiver"), "URL").fill(`${receiver.url}/api/webhook/my-id`);
  await button(dialog(page, "my-receiver"), "Save").click();
  await button(page, "Send a test").click();
  await expect(page.getByText("Home Assistant answers 200 to any webhook id")).toBeVisible();

  await button(page, "Make a token").click();
  await page.getByRole("radio", { name: "cloud-drive-sync" }).click();
  await button(page, "Copy config.toml block").click();
  const [daemon] = parse(await readClipboard(page)).webhooks.targets;
  expect(daemon).toMatchObject({
    url: `${baseURL}/api/events`,
    events: ["*"],
    max_attempts: 10,
    auth: { mode: "bearer" },
  });
  expect((await install.call("GET", "/api/status", undefined, { token: daemon.auth.token })).status).toBe(403);

  await page.getByRole("radio", { name: "curl" }).click();
  await button(page, "Copy curl command").click();
  const command = await readClipboard(page);
  expect(command).toContain(daemon.auth.token);
  await expectSound(page);
  // Only the browser knows the host's name.
  const post = () => run("sh", ["-c", `${command} --noproxy '*' --resolve ${new URL(baseURL).host}:127.0.0.1`]);
  receiver.respond = () => 404;
  await post();
  await expect(page.getByText("could not deliver it")).toBeVisible();
  const otherTab = await page.context().newPage();
  await otherTab.goto("/");
  await expect(otherTab.getByText("could not deliver it")).toBeVisible();
  await expect(otherTab.getByRole("img", { name: "Done" })).toHaveCount(2);
  receiver.respond = () => 200;
  await post();

  await expect(page.getByText("sync.completed · my-receiver: delivered")).toBeVisible();
  const { text, headers } = receiver.requests.at(-1);
  expect(new Webhook(secret).verify(text, headers)).toMatchObject({ event: "sync.completed" });
  await button(page, "Finish").click();
  for (const tab of [page, otherTab]) await expect(tab.getByText("Get your first event through")).toHaveCount(0);
});

test("after an import, the sample goes to a global target and gets past its condition", async ({
  page,
  install,
  receiver,
}) => {
  await page.goto("/");
  const target = (name, more) => ({ name, url: `${receiver.url}/${name}`, events: ["sync.completed"], ...more });
  await install.ok("POST", "/api/accounts", { provider: "gdrive", email: "me@example.com" });
  await install.ok("PUT", "/api/accounts/webhooks?provider=gdrive&email=me@example.com", {
    targets: [target("audit", { define: true })],
  });
  await install.ok("PUT", "/api/webhooks", { targets: [target("ops", { when: "data.errors > 0" })] });
  await page.reload();
  await expect(page.getByText(/^ops sends to/)).toBeVisible();
  await button(page, "Send a sample").click();
  await expect(page.getByText("sync.completed · ops: delivered")).toBeVisible();
});

test.describe(() => {
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  test.use({ ownProcesses: true, env: async ({}, use) => use({ TIERHOOK_MAIL_PORT: String(await freePort()) }) });

  test("a phone, a cron job and a device that sends mail take ten steps, and their failures reach the phone", async ({
    page,
    install,
    receiver,
    baseURL,
  }) => {
    await page.goto("/");
    const shown = (label) => page.getByRole("region", { name: label, exact: true }).textContent();
    let cronLine = "";
    let device = {};
    // A step is one click, one box filled in, or one visit to a sender's own settings.
    const steps = [
      () => button(page, "Tell a person").click(),
      () => field(page, "URL").fill(`${receiver.url}/my-topic`),
      () => button(page, "Add target").click(),
      () => button(page, "A cron job").click(),
      () => field(page, "Schedule").fill("30 2 * * *"),
      () => button(page, "Add source").click(),
      async () => {
        cronLine = await shown("text of step 1");
      },
      () => button(page, "A device that sends mail").click(),
      () => button(page, "Add source").click(),
      async () => {
        device = { to: await shown("text of step 3"), port: await shown("text of step 2") };
      },
    ];
    expect(steps).toHaveLength(10);
    for (const step of steps) await step();
    await expectSound(page);

    const expectOnPhone = (words) =>
      expect
        .poll(() => receiver.requests.map(({ json }) => `${json.title}\n${json.message}`).at(-1), { timeout: 30_000 })
        .toMatch(words);
    // Only the browser knows the host's name.
    const runJob = (job) => run("sh", ["-c", cronLine.replaceAll(baseURL, install.url).replace("my-job", job)]);

    await runJob("(seq 200; echo 'No space left on device' >&2; exit 3)");
    await expectOnPhone(/backup failed with exit status 3.*No space left on device/s);

    const mail = ["--header", "Subject: On battery", "--body", "12 minutes left"];
    await run("swaks", ["--server", `127.0.0.1:${device.port}`, "--from", "ups@lan", "--to", device.to, ...mail]);
    await expectOnPhone(/On battery.*12 minutes left/s);

    await runJob("true");
    await expectOnPhone(/backup ran/);

    // The test cannot wait for the night.
    const job = (await install.ok("GET", "/api/sources")).items.find(({ name }) => name === "backup");
    expect(job.watch.cron).toBe("30 2 * * *");
    await install.ok("PATCH", `/api/sources/${job.id}`, {
      cron: null,
      time_zone: null,
      every_seconds: 1,
      grace_seconds: 1,
    });
    await expectOnPhone(/backup.*nothing has come/is);

    // The sample is a problem only for as long as the guide is there.
    const openProblems = async () => (await install.ok("GET", "/api/problems")).items.map(({ title }) => title);
    await button(page, "Send a sample").click();
    await expectOnPhone(/A sample/);
    await expect(page.getByText("device.sample · ntfy: delivered")).toBeVisible();
    expect(await openProblems()).toHaveLength(3);
    await button(page, "Finish").click();
    await expect(page.getByText("Get your first event through")).toHaveCount(0);
    expect(await openProblems()).toHaveLength(2);
  });
});
