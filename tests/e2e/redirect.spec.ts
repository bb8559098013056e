import { expect, test } from "./support/fixtures";
import { addTargets, expectTotals, postEvents, rowsOf } from "./support/scene";

test("find a file's event, give a new target what it missed, drop what waits, and mend its name", async ({
  page,
  install,
  receiver,
}) => {
  const button = (name) => page.getByRole("button", { name, exact: true });
  await postEvents(install, 3, "early");
  await postEvents(install, 1, "wanted", { event: "file.uploaded", data: { path: "2025/Taxes.pdf" } });
  await addTargets(install, receiver, { nsa: {} });

  await page.goto("/events?q=taxes.pdf");
  await expect(rowsOf(page, "Events")).toHaveCount(1);
  await rowsOf(page, "Events")
    .getByRole("button", { name: /File uploaded.*Taxes\.pdf/ })
    .click();
  await button("Send it to nsa").click();
  await button("Send 1 event").click();
  await expectTotals(install, { delivered: 1 });

  await page.goto("/targets/1");
  await button("Pause").click();
  await button("Send the last week").click();
  await button("Send 3 events").click();
  await expectTotals(install, { pending: 3 });
  await button("More").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByLabel("Name", { exact: true }).fill("nas");
  await button("Rename").click();
  await expect(page.getByRole("heading", { name: "nas", exact: true })).toBeVisible();

  await page.goto("/deliveries?state=pending,retrying");
  await expect(rowsOf(page, "Deliveries")).toHaveCount(3);
  await button("Discard what waits").click();
  await button("Discard 3 deliveries").click();
  await expectTotals(install, { pending: 0, discarded: 3, delivered: 1 });
});

test("a long search shows how far it has read, and can be stopped and taken up again", async ({ page, install }) => {
  await postEvents(install, 1, "old", { data: { path: "taxes.pdf" } });
  // The history seems endless until the test lets the server answer.
  let endless = true;
  let parts = 0;
  await page.route(/\/api\/events\?.*q=/, (route) => {
    const searched = { back_to: new Date().toISOString(), share: 0.25 };
    return endless
      ? route.fulfill({ json: { items: [], next_cursor: String(1e9 - ++parts), searched } })
      : route.continue();
  });
  await page.goto("/events?q=taxes");
  await expect.poll(() => parts).toBeGreaterThan(2);
  await page.getByRole("button", { name: "Stop", exact: true }).last().click();
  await expect(page.getByText("Stopped. 25 % read")).toBeVisible();
  await expect(page.getByText("Nothing matches")).toBeHidden();
  endless = false;
  await page.getByRole("button", { name: "Search on" }).click();
  await expect(rowsOf(page, "Events")).toHaveCount(1);
  await expect(page.getByText("25 % read")).toBeHidden();
});
