import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Not localhost, where a browser grants what it withholds from plain http on a LAN, such as the clipboard API. */
const HOST = "nas.test";

// The headless shell is Chromium without its own windows and pages, and takes much less CPU.
const executablePath = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

export const launchOptions = {
  executablePath,
  args: [
    `--host-resolver-rules=MAP ${HOST} 127.0.0.1`,
    "--no-proxy-server",
    "--disable-gpu",
    // A page lives for seconds here, so V8's optimising compilers cost more than they win.
    "--js-flags=--no-opt --no-maglev",
  ],
};

/** An installation's address as the browser knows it. */
export function browserUrl(install) {
  return `http://${HOST}:${install.env.PORT}`;
}

export async function signIn(page, { email, password }) {
  // A page that is open would find its session gone, and complain.
  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto("/login");
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
  await page.waitForURL("/");
}
