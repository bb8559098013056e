import { button, dialog, field, globalTargets } from "./support/config";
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
  const preset = (name) => form.getByRole("radio", { name }).click();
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
});
