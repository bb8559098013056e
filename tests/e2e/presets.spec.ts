import { PRESETS } from "../../lib/payload/formats";
import { button, dialog, field, globalTargets, unfold } from "./support/config";
import { expect, test } from "./support/fixtures";
import { expectSound } from "./support/sound";

test("a preset asks its own questions, makes the URL and reads it back", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/);
  await page.goto("/config?add=1");
  const form = dialog(page, "Add a target");
  const preset = (name) => field(form, "Service").selectOption(name);
  await field(form, "Name").fill("room");
  await preset("Telegram");
  await field(form, "Bot token").pressSequentially("12:A-b");
  await field(form, "Chat").pressSequentially("-42");
  await expect(form.getByRole("figure")).toContainText("Deletion blocked");
  await button(form, "Edit as a URL").click();
  await expect(field(form, "URL")).toHaveValue("https://api.telegram.org/bot12:A-b/sendMessage?chat_id=-42");

  // The token does not go along to another kind of receiver, and is back with its own.
  await preset("Slack");
  await expect(field(form, "URL")).toHaveValue("");
  await preset("Telegram");
  await expect(field(form, "Chat")).toHaveValue("-42");

  await preset("Matrix");
  await field(form, "Homeserver").pressSequentially(`${receiver.url}/`);
  await field(form, "Token").fill("syt_secret");
  await button(form, "Add target").click();
  await expect(field(form, "Room id")).toHaveAccessibleDescription(/Fill this in/);
  await field(form, "Room id").fill("#alerts:example.com");
  await button(form, "Add target").click();
  await expect(form.getByRole("alert")).toContainText("not a #name");
  await expectSound(page);

  await field(form, "Room id").fill("!a:example.com");
  receiver.respond = (_, response) => void response.writeHead(403).end('{"errcode":"M_FORBIDDEN"}');
  await form.getByRole("button", { name: /test/i }).click();
  await expect(form.getByText("The Matrix account may not write in this room.")).toBeVisible();
  await button(form, "Add target").click();
  await expect(form).toHaveCount(0);
  expect(await globalTargets(install)).toMatchObject([
    { url: `${receiver.url}/_matrix/client/v3/rooms/!a:example.com`, auth: { mode: "bearer", token_set: true } },
  ]);

  await page.goto("/config?target=room");
  await expect(field(dialog(page, "room"), "Homeserver")).toHaveValue(receiver.url);
  await expect(field(dialog(page, "room"), "Room id")).toHaveValue("!a:example.com");

  // A token in the URL is kept like any other secret.
  const bot = { name: "bot", format: "telegram", url: "https://api.telegram.org/bot12:A-b/sendMessage?chat_id=1" };
  await install.ok("PUT", "/api/webhooks", { targets: [{ ...bot, enabled: false }] });
  await page.goto("/config?target=bot");
  const edited = dialog(page, "bot");
  await expect(field(edited, "Bot token")).toHaveAccessibleDescription("It is saved. Typing here changes it.");
  await field(edited, "Bot token").fill("thought better of it");
  await field(edited, "Bot token").fill("");
  await field(edited, "Chat").fill("2");
  expect(await page.content()).not.toContain("12:A-b");
  await button(edited, "Save").click();
  await expect(edited).toHaveCount(0);
  expect((await globalTargets(install))[0].url).toBe("https://api.telegram.org/bot********/sendMessage?chat_id=2");

  await page.goto("/config?add=1");
  await button(form, "Read it from a variable").click();
  await field(form, "URL's variable").fill("PHONE_URL");
  await expect(form.getByText("PHONE_URL is not set")).toBeVisible();
  await button(form, "Add target").click();
  await expect(form).toHaveCount(0);
  expect((await globalTargets(install))[1]).toEqual({
    name: "ntfy",
    format: "ntfy",
    url_env: "PHONE_URL",
    events: ["**"],
    min_level: "problem",
  });
});

test("shows at most 25 controls, and saves the same in whatever order it is filled in", async ({
  page,
  install,
  receiver,
}) => {
  const form = dialog(page, "Add a target");
  const radio = (name) => form.getByRole("radio", { name, exact: true }).click();
  const controls = form.locator("a, button, select, textarea, input:not([aria-hidden])").filter({ visible: true });

  await page.goto("/config?add=1");
  await field(form, "Not at night").click();
  for (const audience of ["Tell a person", "Send to a program"]) {
    await radio(audience);
    for (const label of await field(form, "Service").getByRole("option").allTextContents()) {
      await field(form, "Service").selectOption(label);
      await expect(form.getByText(PRESETS.find((one) => one.label === label).description)).toBeVisible();
      await expect(form.getByRole("status", { name: "Loading" })).toHaveCount(0);
      expect(await controls.count(), label).toBeLessThanOrEqual(25);
    }
  }
  await button(form, "Cancel").click();
  await button(page, "Discard").click();

  const clicks = [
    () => field(form, "Service").selectOption("Slack"),
    () => field(form, "URL").fill(`${receiver.url}/chat`),
    async () => {
      await radio("Only what is urgent");
      await radio("Let me choose");
      await field(form, "Tell me here when something breaks").click();
      await field(form, "Another type or pattern").fill("backup.failed");
      await button(form, "Add").click();
    },
    async () => {
      await field(form, "Not at night").click();
      await unfold(form, "Hours and days");
      await field(form, "The whole day").click();
      for (const day of ["Mon", "Tue", "Wed", "Thu", "Fri"]) await field(form, day).click();
    },
    async () => {
      await unfold(form, "More settings");
      await unfold(form, "How much");
      await field(form, "Remind me").fill("2");
      await field(form, "Remind me: unit").selectOption("hour");
      await field(form, "Only if nobody has reacted after").fill("10");
    },
    async () => {
      await radio("Send to a program");
      await radio("Tell a person");
    },
  ];
  for (const order of [clicks, clicks.toReversed()]) {
    await button(page, "Add a target").first().click();
    for (const click of order) await click();
    if (order === clicks) await expectSound(page);
    await button(form, "Add target").click();
    const review = page.getByRole("dialog", { name: /^Add slack/ });
    await expect(review).toContainText('"backup.failed" matches no event that is known yet');
    await button(review, "Add target").click();
    await expect(form).toHaveCount(0);
  }
  const target = {
    url: `${receiver.url}/********`,
    format: "slack",
    events: ["tierhook.*", "backup.failed"],
    quiet_hours: { from: "00:00", to: "24:00", days: ["sat", "sun"] },
    time_zone: await page.evaluate(() => Intl.DateTimeFormat().resolvedOptions().timeZone),
    remind_seconds: 7200,
    delay_seconds: 600,
  };
  expect(await globalTargets(install)).toEqual([
    { name: "slack", ...target },
    { name: "slack-2", ...target },
  ]);
});
