// Makes the manual's pictures from the demo: `node scripts/build.js && npx tsx scripts/screenshot.ts`.
import { chromium } from "@playwright/test";
import { browserUrl, launchOptions, signIn } from "../tests/e2e/support/browser";
import { createInstall } from "../tests/support/processes";

const user = { email: "demo@example.com", password: "only for the screenshot" };
const install = await createInstall({ TIERHOOK_ADMIN_EMAIL: user.email, TIERHOOK_ADMIN_PASSWORD: user.password });
const browser = await chromium.launch(launchOptions);
try {
  await install.start("demo");
  const page = await browser.newPage({
    baseURL: browserUrl(install),
    viewport: { width: 1440, height: 1000 },
    deviceScaleFactor: 1.5,
  });
  // The demo's problems come and go, and the list has room for only some.
  page.setDefaultTimeout(120_000);
  await signIn(page, user);
  // Under the pointer, the list would keep an outdated order.
  await page.mouse.move(0, 0);
  await page.getByRole("table", { name: "Targets" }).getByText("next probe").waitFor();
  const troubles = page.getByRole("list", { name: "What is wrong" });
  for (const text of ["acknowledged", "Offsite backup", "Target down"]) await troubles.getByText(text).waitFor();
  await page.screenshot({ path: "docs/images/health.png" });
  await page.setViewportSize({ width: 1440, height: 560 });
  await page.goto("/dead-letters");
  await page
    .getByRole("button", { name: /^Replay/ })
    .first()
    .waitFor();
  await page.getByText("HTTP 422").first().waitFor();
  await page.screenshot({ path: "docs/images/dead-letters.png", clip: { x: 216, y: 50, width: 1224, height: 280 } });
} finally {
  await browser.close();
  await install.close();
}
