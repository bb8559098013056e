import { expect, signInAs, test } from "./support/fixtures";
import { addTargets, DOCUMENTS, expectTotals, failOn, postEvents, rowsOf } from "./support/scene";
import { expectSound } from "./support/sound";

const SETTINGS = ["users", "tokens", "audit", "storage", "egress", "emergency", "catalogue", "api"].map(
  (tab) => `/settings?tab=${tab}`,
);
const MARKUP = `<img src=x onerror=alert(1)><b>${"long".repeat(25)}</b>`;

/** An installation with something on every page, and the addresses of those pages. */
async function furnish(install, receiver) {
  const name = "a-target-with-a-name-that-is-far-too-long-for-a-phone";
  const { nas } = await addTargets(install, receiver, {
    nas: { url: `${receiver.url}/private-path`, headers: { "X-Tenant": "private-header" }, verify_tls: false },
    [name]: {},
  });
  failOn(receiver, "/private-path", 401);
  await postEvents(install, 3, "event", {
    scope: { ...DOCUMENTS, pair_label: MARKUP },
    data: { note: "private-payload", [MARKUP]: MARKUP },
  });
  await expectTotals(install, { dead_letter: 3, delivered: 3 });
  const [dead] = (await install.ok("GET", "/api/deliveries?state=dead_letter")).items;
  return {
    pages: [
      "/",
      `/targets/${nas}`,
      "/problems",
      "/dead-letters",
      "/deliveries",
      "/events",
      "/sources",
      "/config",
      "/config?scope=pair:documents",
      "/resolver?scope=pair:documents",
      "/settings",
    ],
    panels: [`/deliveries?delivery=${dead.id}`, "/events?open=event-1"],
  };
}

async function visit(page, address) {
  await page.goto(address, { waitUntil: "networkidle" });
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
}

test("every page is clean under axe in both themes, fits 390 px, and shows markup as text", async ({
  page,
  install,
  receiver,
  expectedErrors,
}) => {
  test.slow();
  // The stop below refuses a replay's count.
  expectedErrors.push(/status of 409.*replay/);
  const { pages, panels } = await furnish(install, receiver);
  await install.ok("POST", "/api/emergency", { scope: "global", mode: "data" });
  for (const address of [...pages, ...panels, ...SETTINGS]) {
    await visit(page, address);
    await expect(page.locator("img[src=x], b")).toHaveCount(0);
    if (panels.includes(address)) await expect(page.getByRole("dialog")).toContainText(MARKUP);
    await expectSound(page);
  }

  await visit(page, "/dead-letters");
  await rowsOf(page, "Deliveries").first().getByRole("checkbox").click();
  await expectSound(page);
  for (const name of ["Filter", "Replay all", "Resume", "Emergency stop", "Jump to…"]) {
    await page.getByRole("button", { name }).click();
    await expectSound(page);
    await page.keyboard.press("Escape");
  }
});

test("no table is cut off on a tablet or a small laptop", async ({ page, install, receiver }) => {
  const { pages } = await furnish(install, receiver);
  const cutOff = () =>
    [document.documentElement, ...document.querySelectorAll(":has(> table)")]
      .filter((box) => box.scrollWidth > box.clientWidth)
      .map((box) => `${box.scrollWidth - box.clientWidth} px of ${box.textContent.slice(0, 40)}`);
  for (const address of pages) {
    await visit(page, address);
    for (const width of [768, 1024, 1280, 1366]) {
      await page.setViewportSize({ width, height: 900 });
      expect.soft(await page.evaluate(cutOff), `${address}, ${width} px`).toEqual([]);
    }
  }
});

test("a viewer sees no control, URL or payload", async ({ page, install, receiver }) => {
  const { pages, panels } = await furnish(install, receiver);
  await install.ok("POST", "/api/emergency", { scope: "global", mode: "data" });
  const controls =
    /^(Replay|Discard|Test|Pause|Resume|Send again|Emergency stop|Stop sending|Add|Edit|Import|Export|Rotate|More$|Copy as curl)/;
  const offered = page
    .getByRole("button", { name: controls })
    .or(page.getByRole("link", { name: controls }))
    .or(page.getByRole("checkbox"));

  await visit(page, panels[0]);
  await expect(offered.first()).toBeVisible();
  await expect(page.getByRole("dialog")).toContainText(/private-path.*private-header.*private-payload/s);

  await signInAs(page, install, "viewer");
  const answers = [];
  page.on("requestfinished", (request) =>
    answers.push(
      request
        .response()
        .then((response) => response.text())
        .catch(() => ""),
    ),
  );
  for (const address of [...pages, ...panels]) {
    await visit(page, address);
    await expect(offered, address).toHaveText([]);
  }
  await expect(page.getByRole("dialog")).toContainText("Operators and admins can read");
  const received = (await Promise.all(answers)).join();
  expect(received).toContain("event-1");
  expect(received.match(/private-(path|header|payload)/g)).toBeNull();
});

test("the theme is kept, and is right in the page as it is served", async ({ page, expectedErrors }) => {
  await page.goto("/");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByRole("button", { name: /admin@example.com/ }).click();
  await page.getByRole("menuitemradio", { name: "Dark" }).click();
  expect(await background()).not.toBe(light);
  expect(await (await page.reload()).text()).toContain('data-theme="dark"');

  // The page may still be asking when its session ends.
  expectedErrors.push(/status of 401/);
  await page.getByRole("button", { name: /admin@example.com/ }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page).toHaveURL(/login/);
});

test("on a phone, the menu leads to every page", async ({ page }) => {
  await page.goto("/");
  await page.setViewportSize({ width: 390, height: 844 });
  await page.getByRole("button", { name: "Menu" }).click();
  await expect(page.getByRole("dialog").getByRole("link")).toHaveCount(9);
  await page.getByRole("link", { name: "Events" }).click();
  await expect(page.getByRole("heading", { name: "Events", level: 1 })).toBeVisible();
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("a session that ends leads to sign-in, and back to the same place", async ({ page, expectedErrors }) => {
  expectedErrors.push(/status of 401/);
  await page.goto("/events?q=abc");
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await page.context().clearCookies();
  await expect(page).toHaveURL(`/login?next=${encodeURIComponent("/events?q=abc")}`);
});
