import { listenProvider } from "../support/oidc";
import { button, field } from "./support/config";
import { ADMIN, expect, test } from "./support/fixtures";
import { expectSound } from "./support/sound";

test.use({ signedIn: false });

test.describe("with no user", () => {
  test.use({ ownProcesses: true, env: { TIERHOOK_ADMIN_EMAIL: "", TIERHOOK_ADMIN_PASSWORD: "" } });

  test("only the printed link makes the first admin, and only once", async ({ page, install, expectedErrors }) => {
    expectedErrors.push(/status of 422/);
    await page.goto("/config");
    await expect(page.getByRole("heading")).toHaveText("Open the set-up link");
    await page.goto("/setup?token=guessed");
    await expect(page.getByRole("heading")).toHaveText("This is not the set-up link");
    await expect(page.getByRole("textbox")).toHaveCount(0);

    const [link] = /\/setup\?token=\w+/.exec(install.serve.output());
    await page.goto(link);
    await field(page, "Email").fill("me@nas");
    await field(page, "Password").fill("short");
    await button(page, "Create the admin").click();
    await expect(field(page, "Password")).toHaveAccessibleDescription(/Use at least 8 characters/);
    await expect(field(page, "Password")).toBeFocused();
    await expectSound(page);

    await field(page, "Password").fill("long enough now");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("heading", { name: "Get your first event through" })).toBeVisible();
    // A page that is open would find its session gone, and complain.
    await page.goto("about:blank");
    await page.context().clearCookies();
    await page.goto(link);
    await expect(page).toHaveURL("/login");
  });
});

test.describe("with single sign-on", () => {
  // The receiver stands for a provider whose discovery document is broken.
  test.use({
    env: ({ receiver }, use) =>
      use({
        TIERHOOK_OIDC_ISSUER: receiver.url,
        TIERHOOK_OIDC_NAME: "Authelia",
        TIERHOOK_OIDC_CLIENT_ID: "id",
        TIERHOOK_OIDC_CLIENT_SECRET: "client secret",
      }),
  });

  test("each failure is said in words, and signing in leads to the page asked for", async ({
    page,
    expectedErrors,
  }) => {
    expectedErrors.push(/status of 401/);
    const alert = page.getByRole("main").getByRole("alert");
    await page.goto("/login?error=NotListed");
    await expect(alert).toContainText("Ask an admin to add it");
    await button(page, "Continue with Authelia").click();
    await expect(alert).toContainText("Signing in failed");

    await page.goto("/settings?tab=tokens");
    await field(page, "Email").fill(ADMIN.email);
    await field(page, "Password").fill("not the password");
    await page.keyboard.press("Enter");
    await expect(alert).toHaveText("The email or the password is wrong.");
    await expectSound(page);
    await field(page, "Password").fill(ADMIN.password);
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL("/settings?tab=tokens");
  });
});

test.describe("with a provider that does not verify emails", () => {
  test.use({
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    env: async ({}, use) => {
      const provider = await listenProvider({ claims: { sub: "8d1f-ann", email: "ann@example.com" } });
      await use(provider.env);
      provider.close();
    },
  });

  test("an admin's password works after the refusal, and their approval lets the user in", async ({
    page,
    install,
    expectedErrors,
  }) => {
    await install.ok("POST", "/api/users", { email: "ann@example.com", role: "viewer" });
    await page.goto("/login");
    await button(page, "Continue with single sign-on").click();
    await expect(page.getByRole("main").getByRole("alert")).toContainText(/must approve.*request 1\./);
    await field(page, "Email").fill(ADMIN.email);
    await field(page, "Password").fill(ADMIN.password);
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL("/");

    await page.goto("/settings");
    await expect(page.getByText("someone wants to sign in as ann@example.com")).toBeVisible();
    await expectSound(page);
    await button(page, "Approve request 1").click();
    await expectSound(page);
    await button(page, "Approve").click();
    await expect(button(page, "Unlink ann@example.com from single sign-on")).toBeVisible();

    // The page may still be asking when its session ends.
    expectedErrors.push(/status of 401/);
    await page.getByRole("button", { name: new RegExp(`^${ADMIN.email}`) }).click();
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await button(page, "Continue with single sign-on").click();
    await expect(page.getByRole("button", { name: /^ann@example.com/ })).toBeVisible();
  });
});
