import { expect, readClipboard, test } from "./support/fixtures";
import { addTargets, DOCUMENTS, expectTotals, postEvents, rowsOf } from "./support/scene";

test("finds an event by id or by pair, and reads each attempt, in three steps", async ({ page, install, receiver }) => {
  await addTargets(install, receiver, {
    nas: { retry_base_seconds: 0.05, auth: { mode: "bearer", token: "never-shown" } },
    phone: { events: ["deletion.blocked"] },
    picky: { when: "data.errors > 0" },
  });
  const statuses = [500, 503];
  receiver.respond = ({ id }) => (id === "needle-1" && statuses.shift()) || 200;
  await postEvents(install, 1, "needle", { scope: { ...DOCUMENTS, pair_id: "photos", pair_label: "Holiday photos" } });
  await postEvents(install, 60, "hay");
  await expectTotals(install, { delivered: 61 });
  const panel = page.getByRole("dialog");

  for (const search of ["needle-1", "holiday"]) {
    await page.goto("/events");
    await page.getByRole("searchbox").fill(search);
    await expect(rowsOf(page, "Events")).toHaveText([/Holiday photos/]);
    await rowsOf(page, "Events").click();
    await expect(panel.getByRole("term").filter({ hasText: /phone|picky/ })).toHaveCount(2);
    await expect(panel).toContainText(/picky.*condition/i);
    await panel.getByRole("link", { name: /nas/ }).click();
    await expect(page.getByRole("list", { name: "Timeline" }).getByRole("listitem")).toHaveText([
      /Queued/,
      /Attempt 1.*HTTP 500.*The receiver failed on the request/,
      /Attempt 2.*HTTP 503.*The receiver is unavailable/,
      /Attempt 3.*Delivered \(HTTP 200\)/,
    ]);
  }

  await page.reload();
  await panel.getByRole("button", { name: "Copy as curl" }).click();
  const curl = await readClipboard(page);
  expect(curl).toContain(`curl --globoff '${receiver.url}/nas'`);
  expect(curl).toMatch(/Bearer <[^>]+>/);
  expect(curl + (await page.content())).not.toContain("never-shown");

  await panel.getByRole("button", { name: "Send again" }).click();
  await page.getByRole("dialog", { name: "Send it again?" }).getByRole("button", { name: "Send again" }).click();
  await expect(page.getByRole("list", { name: "Timeline" })).toContainText("Attempt 4");
});

test("shows a payload without loss", async ({ page, install, receiver }) => {
  await addTargets(install, receiver, { nas: {} });
  const data = String.raw`{"big":9007199254740993,"odd":"a\u0000b\ud83d","2":1,"1":2}`;
  await install.ok("POST", "/api/events", `{"event":"custom.thing","event_id":"odd","data":${data}}`);

  await page.goto("/events?open=odd");
  const panel = page.getByRole("dialog");
  await expect(panel).toContainText(String.raw`big9007199254740993odda\u0000b\ud83d2112`);
  await panel.getByRole("radio", { name: "JSON" }).click();
  await panel.getByRole("button", { name: "Copy data" }).click();
  expect(await readClipboard(page)).toBe(data);

  await panel.getByRole("link", { name: /nas/ }).click();
  await expect(page.getByRole("region", { name: "body" })).toContainText('"big": 9007199254740993');
});

test("keeps filters, page and panel in the URL, so that Back works", async ({ page, install, receiver }) => {
  await addTargets(install, receiver, { nas: {}, phone: { events: ["file.*"] } });
  await postEvents(install, 52);
  await postEvents(install, 1, "file", { event: "file.uploaded" });
  await expectTotals(install, { delivered: 54 });
  const rows = rowsOf(page, "Deliveries");

  await page.goto("/deliveries");
  await page.getByRole("button", { name: "Older" }).click();
  await expect(rows).toHaveCount(4);
  await page.goBack();
  await expect(rows).toHaveCount(50);

  await page.getByRole("button", { name: "Filter", exact: true }).click();
  await page.getByLabel("Target", { exact: true }).selectOption("phone");
  await page.getByLabel("From", { exact: true }).fill("2020-01-02T03:45");
  await page.keyboard.press("Escape");
  await expect(page).toHaveURL(/since=2020-01-01T14:00Z/);
  await page.reload();
  await expect(rows).toHaveText([/file.uploaded.*phone/]);

  await rows.getByRole("button", { name: "File uploaded" }).click();
  await expect(page).toHaveURL(/delivery=/);
  await page.goBack();
  await expect(page.getByRole("dialog")).toBeHidden();

  await page.getByRole("radio", { name: "Backlog" }).click();
  await page.getByRole("button", { name: "Clear the filters" }).click();
  await expect(rows).toHaveCount(50);
});

test("says what is wrong with an address that was typed by hand", async ({ page, expectedErrors }) => {
  expectedErrors.push(/status of (404|422)/);
  await page.goto("/deliveries?since=yesterday");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Expected a time");
  await page.getByRole("button", { name: "Clear", exact: true }).click();
  await expect(page.getByText("No deliveries yet")).toBeVisible();

  await page.goto("/events?open=nothing");
  await expect(page.getByRole("dialog")).toContainText("There is no event");
  await page.goto("/targets/999");
  await expect(page.getByText("There is no such target")).toBeVisible();
  await page.goto("/nowhere");
  await expect(page.getByRole("heading", { name: "There is no such page" })).toBeVisible();
});
