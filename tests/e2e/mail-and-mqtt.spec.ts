import { listenBroker } from "../support/broker";
import { listenMailServer } from "../support/mail-server";
import { button, dialog, field, globalTargets } from "./support/config";
import { expect, test } from "./support/fixtures";

test("the presets for mail and MQTT ask their questions, test, and save", async ({ page, install, expectedErrors }) => {
  expectedErrors.push(/status of 422/);
  const [server, broker] = await Promise.all([listenMailServer(), listenBroker()]);
  try {
    await page.goto("/config?add=1");
    const form = dialog(page, "Add a target");
    await field(form, "Name").fill("mail");
    await field(form, "Service").selectOption("Email");
    await field(form, "Mail server").fill("127.0.0.1");
    await field(form, "Port").fill(String(server.port));
    await field(form, "From").fill("nas@example.com");
    await field(form, "To").fill("me@example.com, nobody");
    await field(form, "Username").fill("nas");
    await field(form, "Password").fill("wrong");
    await button(form, "Test").click();
    await expect(field(form, "To")).toHaveAccessibleDescription(/Give one address/);
    await field(form, "To").fill("me@example.com, you@example.com");
    await button(form, "Test").click();
    await expect(form).toContainText("The mail server refused the password");
    await field(form, "Password").fill("open sesame");
    await button(form, "Test").click();
    await expect(form).toContainText("The receiver took it");
    expect(server.mails).toMatchObject([{ recipients: ["me@example.com", "you@example.com"] }]);

    await form.getByRole("radio", { name: "Send to a program" }).click();
    await field(form, "Service").selectOption("MQTT");
    await field(form, "Broker").fill(`127.0.0.1:${broker.port}`);
    await field(form, "Topic").fill("home/{{ event }}");
    await form.getByRole("switch", { name: "Retain" }).click();
    await button(form, "Test").click();
    await expect.poll(() => broker.published).toEqual([{ topic: "home/webhook.test", qos: 1 }]);
    await button(form, "Add target").click();
    const saved = { name: "mail", url: `${broker.url}/home/{{ event }}`, retain: true, events: expect.any(Array) };
    await expect.poll(() => globalTargets(install)).toEqual([saved]);
  } finally {
    await Promise.all([server.close(), broker.close()]);
  }
});
