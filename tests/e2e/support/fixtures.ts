import { fork } from "node:child_process";
import { once } from "node:events";
import { test as base, expect } from "@playwright/test";
import { NODE_FLAGS } from "../../support/node-flags";
import { createInstall } from "../../support/processes";
import { listenReceiver } from "../../support/receiver";
import { visitor } from "../../support/visitor";
import { browserUrl, signIn } from "./browser";

export { expect, signIn };

export const ADMIN = { email: "admin@example.com", password: "correct horse battery staple" };

/** What Chromium logs while the server is away. Which network error it names depends on where the request was cut. */
export const SERVER_AWAY = /net::ERR_|status of 503/;

const ENV = { TZ: "UTC", TIERHOOK_ADMIN_EMAIL: ADMIN.email, TIERHOOK_ADMIN_PASSWORD: ADMIN.password };

export const test = base.extend({
  /** More of the server's environment, for `test.use`. */
  env: [{}, { option: true }],
  /** Whether the test needs a real `tierhook serve`, to signal it, read its output, or have it take mail or back up. */
  ownProcesses: [false, { option: true }],
  /** Whether `page` starts with a session of `ADMIN`. */
  signedIn: [true, { option: true }],

  host: [
    // biome-ignore lint/correctness/noEmptyPattern: as below
    async ({}, use) => {
      const child = fork(new URL("./host.ts", import.meta.url), {
        execArgv: [...NODE_FLAGS, "--import", "tsx"],
        env: { ...process.env, ...ENV },
      });
      const exited = once(child, "exit");
      const died = async () => Promise.reject(new Error(`The host ended with ${await exited}`));
      const answer = async () => (await Promise.race([once(child, "message"), died()]))[0];
      const { port } = await answer();
      await use({ port, ask: (message) => child.send(message) && answer() });
      child.disconnect();
      await exited;
    },
    { scope: "worker", timeout: 120_000 },
  ],

  /** An empty installation of the test's own. It runs until `install.serve.stop()`. */
  install: async ({ env, ownProcesses, host }, use) => {
    const isHosted = !ownProcesses;
    const install = await createInstall({ ...ENV, ...env, ...(isHosted && { PORT: String(host.port) }) });
    try {
      if (isHosted) Object.assign(install.env, await host.ask({ env: install.env }));
      install.serve = isHosted ? { stop: () => host.ask({}) } : await install.start("serve");
      await use(install);
    } finally {
      await host.ask({});
      await install.close();
    }
  },

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  receiver: async ({}, use) => {
    const receiver = await listenReceiver();
    await use(receiver);
    await receiver.close();
  },

  baseURL: ({ install }, use) => use(browserUrl(install)),

  /** Patterns of the console errors that a test causes on purpose, such as `/status of 422/`. Any other fails it. */
  // biome-ignore lint/correctness/noEmptyPattern: as above
  expectedErrors: ({}, use) => use([]),

  page: async ({ page, install, signedIn, expectedErrors }, use) => {
    const errors = [];
    page.on(
      "console",
      (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
    );
    page.on("pageerror", (error) => errors.push(error.stack));
    if (signedIn) await addSession(page, install, ADMIN);
    await use(page);
    expect(errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error)))).toEqual([]);
  },
});

/** Gets a session without the form, which has tests of its own. */
async function addSession(page, install, { email, password }) {
  const guest = visitor(install.url);
  await guest.signIn(email, password);
  await page.context().addCookies([...guest.jar].map(([name, value]) => ({ name, value, url: browserUrl(install) })));
}

/** Makes a user with this role, and opens Health as them. */
export async function signInAs(page, install, role) {
  const user = { email: `${role}@example.com`, password: ADMIN.password };
  await install.ok("POST", "/api/users", { ...user, role });
  // A page that is open would go on asking as the new user, and complain.
  await page.goto("about:blank");
  await addSession(page, install, user);
  await page.goto("/");
}

/** What the clipboard holds. Over plain http a page can read it only by pasting. */
export async function readClipboard(page) {
  const scratch = await page.context().newPage();
  await scratch.setContent("<textarea></textarea>");
  await scratch.getByRole("textbox").press("ControlOrMeta+v");
  const text = await scratch.getByRole("textbox").inputValue();
  await scratch.close();
  return text;
}
