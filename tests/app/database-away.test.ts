import { expect, test } from "vitest";
import { addUser } from "@/tests/support/access";
import { startDatabaseLink } from "@/tests/support/database-link";
import { startInstall } from "@/tests/support/start-install";
import { visitor } from "@/tests/support/visitor";

test("an outage signs nobody out, is not called a wrong password, and reaches the log as JSON", async () => {
  const link = await startDatabaseLink();
  const install = await startInstall({
    DATABASE_URL: link.url,
    TIERHOOK_SECRET_KEY: Buffer.alloc(32).toString("base64"),
  });
  const web = await install.start("web");
  const { email } = await addUser(install, "ann@example.com");
  const browser = visitor(install.url);
  await browser.signIn(email);

  link.cut();
  expect((await visitor(install.url).signIn(email)).error).toBe("DatabaseUnavailable");
  expect((await browser.visit("/")).status).toBe(500);
  await browser.visit("/api/auth/session");
  const { csrfToken } = JSON.parse((await browser.visit("/api/auth/csrf")).text);
  expect((await browser.visit("/api/auth/signout", { form: { csrfToken } })).status).toBe(503);
  await expect.poll(() => web.stdout).toMatch(/^\{"level":"error".*"err":/m);
  expect(web.stderr).toBe("");

  link.mend();
  await expect.poll(browser.me).toMatchObject({ name: email });
});
