import { execFileSync } from "node:child_process";
import { test as base, expect } from "@playwright/test";
import { createInstall } from "../../support/processes";
import { listenReceiver } from "../../support/receiver";
import { browserUrl, signIn } from "./browser";

export { expect, signIn };

export const ADMIN = { email: "admin@example.com", password: "correct horse battery staple" };

const ENV = { TZ: "UTC", TIERHOOK_ADMIN_EMAIL: ADMIN.email, TIERHOOK_ADMIN_PASSWORD: ADMIN.password };

export const test = base.extend({
  /** More of the server's environment, for `test.use`. */
  env: [{}, { option: true }],
  /** Whether `page` starts signed in as `ADMIN`, on Health. */
  signedIn: [true, { option: true }],

  /** The data directory of an installation that was started once. Copying it is quicker than initdb and the migrations. */
  template: [
    // biome-ignore lint/correctness/noEmptyPattern: as below
    async ({}, use) => {
      const install = await createInstall(ENV);
      try {
        await (await install.start("serve")).stop();
        await use(install.dataDir);
      } finally {
        await install.close();
      }
    },
    { scope: "worker" },
  ],

  /** An empty installation of the test's own, with `tierhook serve` running as `install.serve`. */
  install: async ({ env, template }, use) => {
    const install = await createInstall({ ...ENV, ...env });
    try {
      // Other settings may change what a first start does. Unlike Node's copy, `cp -a` keeps the cluster's owner.
      if (Object.keys(env).length === 0) execFileSync("cp", ["-a", template, install.dataDir]);
      install.serve = await install.start("serve");
      await use(install);
    } finally {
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

  page: async ({ page, signedIn, expectedErrors }, use) => {
    const errors = [];
    page.on(
      "console",
      (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
    );
    page.on("pageerror", (error) => errors.push(error.stack));
    if (signedIn) await signIn(page, ADMIN);
    await use(page);
    expect(errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error)))).toEqual([]);
  },
});

/** Makes a user with this role, and signs the page in as them. */
export async function signInAs(page, install, role) {
  const user = { email: `${role}@example.com`, password: ADMIN.password };
  await install.ok("POST", "/api/users", { ...user, role });
  await signIn(page, user);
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
