import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { parse } from "smol-toml";
import { Webhook } from "standardwebhooks";
import { button, dialog, field } from "./support/config";
import { expect, readClipboard, test } from "./support/fixtures";
import { expectSound } from "./support/sound";

test("leads from an empty install to a tested target and a first real event", async ({
  page,
  install,
  receiver,
  baseURL,
}) => {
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
  const post = () =>
    promisify(execFile)("sh", ["-c", `${command} --noproxy '*' --resolve ${new URL(baseURL).host}:127.0.0.1`]);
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
