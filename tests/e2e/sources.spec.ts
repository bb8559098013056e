import { expect, test } from "./support/fixtures";
import { rowsOf } from "./support/scene";
import { expectSound } from "./support/sound";

test("a cron job gets an address, is heard, goes quiet and is told of", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of (422|404)/);
  await install.ok("PUT", "/api/webhooks", { targets: [{ name: "phone", url: receiver.url, events: ["*"] }] });
  const received = () => receiver.requests.map(({ json }) => json.event);
  const [form, panel] = ["Add a source", /^backup$/].map((name) => page.getByRole("dialog", { name }));

  await page.goto("/sources");
  await page.getByRole("button", { name: "Add a cron job" }).click();
  await form.getByLabel("Name").fill("backup");
  await form.getByLabel("Schedule").fill("at night");
  await form.getByRole("button", { name: "Add source" }).click();
  await expect(form.getByRole("alert")).toContainText("Write five fields");
  await form.getByLabel("Schedule").fill("30 2 29 2 *");
  await form.getByLabel("Grace").fill("2");
  await form.getByLabel("Unit").selectOption("second");
  await expectSound(page);
  await form.getByRole("button", { name: "Add source" }).click();
  await expect(panel).toContainText("Nobody would be told of its bad news");
  await expect(panel).toContainText("Waiting for the first request");
  const address = panel.getByRole("region", { name: "address" });
  const shown = await address.textContent();
  await expect(panel.getByRole("region", { name: "text of step 1" })).toContainText(shown);
  const ping = (rest = "", body?) => fetch(install.url + new URL(shown).pathname + rest, { method: "POST", body });

  // `*` does not cover a source, so the box starts empty.
  await panel.getByRole("checkbox", { name: "phone", checked: false }).click();
  await expect(panel.getByRole("checkbox", { name: "phone" })).toBeChecked();
  await ping("/fail", "No space left on <b>device</b>");
  await expect(panel.getByRole("figure", { name: "Message" })).toContainText("No space left on <b>device</b>");
  await expect.poll(received).toEqual(["backup.failed"]);
  await expectSound(page);

  await panel.getByRole("button", { name: "Choose who is told" }).click();
  const told = page.getByRole("dialog", { name: "Who should hear of a missed watch?" });
  await told.getByRole("checkbox").click();
  await expect(told.getByRole("checkbox")).toBeChecked();
  await told.getByRole("button", { name: "Done" }).click();
  await expect(panel).not.toContainText("Nobody would be told");
  await ping("/start");
  await expect(panel).toContainText("Missed", { timeout: 20_000 });
  await ping();
  await expect.poll(received, { timeout: 20_000 }).toContain("tierhook.watch.recovered");

  await page.goto("/sources");
  await expect(rowsOf(page, "Sources")).toHaveText([/backup.*A job.*30 2 29 2.*OK.*Took \d+ s.*phone/]);
  await expectSound(page);

  await page.getByRole("button", { name: "backup", exact: true }).click();
  await panel.getByRole("button", { name: "Rotate" }).click();
  await page.getByRole("checkbox", { name: "End the old address now" }).click();
  await page.getByRole("button", { name: "Make a new address" }).click();
  await expect(address).not.toHaveText(shown);
  expect((await ping()).status).toBe(404);
  await panel.getByRole("button", { name: "Disable" }).click();
  await page.getByRole("button", { name: "Disable source" }).click();
  await expect(panel).toContainText("It is disabled");
  await fetch(install.url + new URL(await address.textContent()).pathname);
  await expect(panel).toContainText("1 request from 127.0.0.1 refused");
  await panel.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("nightly");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog", { name: "nightly", exact: true })).toContainText(
    "Expects nightly.* on the schedule 30 2 29",
  );
  await install.run(["watch", "edit", "backup", "--cron", "0 3 * * *", "--grace", "10m"]);
  expect((await install.run(["watch", "list"])).stdout).toMatch(/backup +ok +nightly\.\* on the schedule 0 3/);
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Delete source" }).click();
  await expect(page.getByText(/^No (sources|watches) yet/)).toHaveCount(2);

  // A device that sends mail: its address, its level and a watch.
  const added = await install.run(["source", "add", "ups", "--kind", "mail"]);
  expect(added.stdout).toMatch(/^\w{32}@tierhook\.invalid$/m);
  expect(added.stderr).toMatch(/TIERHOOK_MAIL_PORT.*\nNobody would be told/);
  await page.goto("/sources?source=ups");
  const ups = page.getByRole("dialog", { name: "ups", exact: true });
  await expect(ups).toContainText("Set TIERHOOK_MAIL_PORT");
  await expect(ups.getByLabel("counts as")).toHaveValue("problem");
  await ups.getByLabel("counts as").selectOption("urgent");
  await expect.poll(async () => (await install.ok("GET", "/api/sources/ups")).level).toBe("urgent");
  await ups.getByRole("button", { name: "Tell me if this goes quiet" }).click();
  await page.getByRole("checkbox", { name: "A miss is urgent" }).click();
  await page.getByRole("button", { name: "Add watch" }).click();
  await expect(ups).toContainText("Expects ups.* every day");
  await ups.getByRole("button", { name: "Close" }).click();
  await expect(rowsOf(page, "Watches")).toHaveText([/ups.*Urgent.*Waiting/]);
});
