import { afterAll, expect, test } from "vitest";
import { addUser, PASSWORD } from "@/tests/support/access";
import { createInstall } from "@/tests/support/processes";
import { visitor } from "@/tests/support/visitor";

const ADMIN = "ann@example.com";

const install = await createInstall({
  TIERHOOK_ADMIN_EMAIL: ADMIN,
  TIERHOOK_ADMIN_PASSWORD: PASSWORD,
  // Left in the environment by another program.
  NEXTAUTH_URL: "https://other.test",
});
const server = await install.start("serve");
afterAll(() => install.close());

test.each(["nas.test:8080", "192.168.1.20:3000", "[fd00::1]:3000"])(
  "sign-in works as %s, over plain http",
  async (host) => {
    const browser = visitor(install.url, { host });
    const { url, cookies } = await browser.signIn(ADMIN, PASSWORD, { callbackUrl: "/settings" });
    expect(url.href).toBe(`http://${host}/settings`);
    const session = cookies.find((cookie) => cookie.includes(".session="));
    expect(session).toMatch(/^tierhook-.*HttpOnly; SameSite=Lax$/i);
    expect(await browser.me()).toMatchObject({ name: ADMIN, role: "admin" });
    const write = await browser.visit("/api/tokens", {
      json: { name: host, role: "viewer" },
      headers: { origin: url.origin },
    });
    expect(write.status).toBe(201);
  },
);

test.each([
  { host: "hooks.test", "x-forwarded-proto": "https" },
  { "x-forwarded-host": "hooks.test, inner:80", "x-forwarded-proto": "https, http" },
])("behind a TLS proxy every cookie is Secure: %o", async (headers) => {
  const browser = visitor(install.url, headers);
  const { url, cookies } = await browser.signIn(ADMIN);
  expect(url.origin).toBe("https://hooks.test");
  for (const cookie of cookies) expect(cookie).toMatch(/^__Host-.*; Secure/);
  expect(await browser.me()).toMatchObject({ name: ADMIN });
});

test("sign-in needs its CSRF token, and never leads to another site", async () => {
  const browser = visitor(install.url);
  await browser.signIn(ADMIN, PASSWORD, { csrfToken: "made up" });
  expect(await browser.me()).toMatchObject({ status: 401 });
  for (const callbackUrl of ["https://other.test/", "//other.test", "/\\other.test"]) {
    expect((await browser.signIn(ADMIN, PASSWORD, { callbackUrl })).url.origin).toBe(install.url);
  }
});

test("signing out ends the session itself, so a copy of the cookie is worth nothing", async () => {
  const [browser, copy] = [visitor(install.url), visitor(install.url)];
  await browser.signIn(ADMIN);
  for (const [name, value] of browser.jar) copy.jar.set(name, value);
  expect(JSON.parse((await copy.visit("/api/auth/session")).text).user).toEqual({ email: ADMIN });
  await browser.submit("signout");
  expect(await copy.me()).toMatchObject({ status: 401 });
  expect((await copy.visit("/api/auth/session")).text).toBe("{}");
});

test("a stranger at the same address is throttled, whatever address they claim, and the user is not", async () => {
  const email = "bob@example.com";
  const { id } = await addUser(install, email, "viewer");
  const bob = visitor(install.url);
  await bob.signIn(email);
  await bob.submit("signout");

  const errors = [];
  for (let n = 0; n < 6; n++) {
    const stranger = visitor(install.url, { "x-forwarded-for": `10.0.0.${n}`, "x-tierhook-peer": `10.0.0.${n}` });
    errors.push((await stranger.signIn(email, "a wrong guess")).error);
  }
  expect(errors).toEqual([...Array(5).fill("CredentialsSignin"), "TooManyAttempts"]);
  expect((await visitor(install.url).signIn(email)).error).toBe("TooManyAttempts");
  expect((await bob.signIn(email)).error).toBeNull();
  expect(server.output()).toContain("a sign-in failed");
  expect(server.output()).not.toContain("a wrong guess");

  await install.ok("PATCH", `/api/users/${id}`, { password: "a new password" });
  expect((await visitor(install.url).signIn(email, "a new password")).error).toBeNull();
});

test("bad input to sign-in is refused, and reaches no log", async () => {
  const browser = visitor(install.url);
  const status = async (path, options?) => (await browser.visit(`/api/auth/${path}`, options)).status;
  expect((await browser.signIn("nul\0@example.com", "\0")).error).toBe("CredentialsSignin");
  expect(await status("_log", { form: { level: "error", code: "made-up-line" } })).toBe(404);
  expect(await status("callback/credentials", { json: {} })).toBe(400);
  expect(await status("callback/credentials", { form: { email: "x".repeat(20_000) } })).toBe(413);
  expect(await status("csrf", { headers: { "x-forwarded-host": "not a host" } })).toBe(200);
  for (const path of [
    "callback/credentials",
    "callback/none",
    "csrf?callbackUrl=made-up-line",
    "error?error=%00%0a%E2%98%83",
    "signin?error=%0a",
  ]) {
    expect.soft(await status(path), path).toBeLessThan(500);
  }
  expect(server.output()).not.toContain("made-up-line");
});

test("a page runs only the scripts that carry its own nonce, and cannot be framed", async () => {
  const nonces = new Set();
  for (const path of ["/login", "/login", "/no-such-page"]) {
    const { headers, text } = await visitor(install.url).visit(path);
    const [, nonce] = /script-src 'nonce-([^']+)' 'strict-dynamic';/.exec(headers["content-security-policy"]);
    nonces.add(nonce);
    for (const script of text.match(/<script[^>]*>/g)) expect(script).toContain(`nonce="${nonce}"`);
    expect(headers["content-security-policy"]).toContain("frame-ancestors 'none'");
    expect(headers).toMatchObject({ "x-frame-options": "DENY", "x-content-type-options": "nosniff" });
  }
  expect(nonces.size).toBe(3);
});

test.each([
  ["/events?q=abc&_rsc=1x2y", "/events?q=abc"],
  ["/events?_rsc", "/events"],
])("signing in leads back to %s without the mark of Next's router", async (path, next) => {
  const { headers } = await visitor(install.url).visit(path);
  expect(headers.location).toBe(`/login?${new URLSearchParams({ next })}`);
});

test("each page has one title", async () => {
  const browser = visitor(install.url);
  const titles = async (path) => (await browser.visit(path)).text.match(/(?<=<title>).*?(?=<\/title>)/g);
  expect(await titles("/login")).toEqual(["Sign in · Tierhook"]);
  expect(await titles("/no-such-page")).toEqual(["There is no such page · Tierhook"]);
  await browser.signIn(ADMIN, PASSWORD);
  expect(await titles("/dead-letters")).toEqual(["Dead letters · Tierhook"]);
  expect(await titles("/targets/1")).toEqual(["Target · Tierhook"]);
});
