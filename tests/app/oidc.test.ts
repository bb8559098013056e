import { once } from "node:events";
import Provider from "oidc-provider";
import { afterAll, expect, test } from "vitest";
import { createInstall, freePort } from "@/tests/support/processes";
import { visitor } from "@/tests/support/visitor";

const CLIENT = { client_id: "tierhook", client_secret: "the client's own secret" };

const port = await freePort();
const issuer = `http://127.0.0.1:${port}`;
const install = await createInstall({
  TIERHOOK_OIDC_ISSUER: `${issuer}/`,
  TIERHOOK_OIDC_CLIENT_ID: CLIENT.client_id,
  TIERHOOK_OIDC_CLIENT_SECRET: CLIENT.client_secret,
  TIERHOOK_OIDC_NAME: "Family login",
});
const provider = new Provider(issuer, {
  clients: [
    {
      ...CLIENT,
      redirect_uris: ["http://nas.test", "https://hooks.test"].map((origin) => `${origin}/api/auth/callback/oidc`),
    },
  ],
  claims: { email: ["email", "email_verified"] },
  pkce: { required: () => true },
  findAccount: (_request, email) => ({
    accountId: email,
    claims: () => ({ sub: email, email, email_verified: !email.startsWith("unverified") }),
  }),
});
const providerServer = provider.listen(port, "127.0.0.1");
await once(providerServer, "listening");
const server = await install.start("serve");
await install.ok("POST", "/api/users", { email: "ann@example.com", role: "admin" });
await install.ok("POST", "/api/users", { email: "unverified@example.com", role: "admin" });
afterAll(async () => {
  providerServer.close();
  await install.close();
});

/** Goes through the provider's pages as `login`, and returns the path that it sends the browser back to. */
async function throughProvider(browser, login) {
  const atProvider = visitor(issuer);
  let { url } = await browser.submit("signin/oidc", { callbackUrl: "/settings" });
  while (url.origin === issuer) {
    let answer = await atProvider.visit(url);
    const prompt = /name="prompt" value="(\w+)"/.exec(answer.text)?.[1];
    if (prompt) answer = await atProvider.visit(url, { form: { prompt, login, password: "any" } });
    url = new URL(answer.headers.location, issuer);
  }
  return url.pathname + url.search;
}

test.each([
  ["http://nas.test", { host: "nas.test" }],
  ["https://hooks.test", { "x-forwarded-host": "hooks.test", "x-forwarded-proto": "https" }],
])("a listed user signs in at %s", async (origin, headers) => {
  const browser = visitor(install.url, headers);
  expect((await browser.visit("/login")).text).toContain("Family login");
  const back = await browser.visit(await throughProvider(browser, "Ann@example.com"));
  expect(back.headers.location).toBe(`${origin}/settings`);
  expect(await browser.me()).toMatchObject({ name: "ann@example.com", role: "admin", has_password: false });
});

test.each([
  ["stranger@example.com", "NotListed"],
  ["unverified@example.com", "NeedsApproval&request=1"],
])("%s is turned away as %s", async (login, error) => {
  const browser = visitor(install.url, { host: "nas.test" });
  const back = await browser.visit(await throughProvider(browser, login));
  expect(back.headers.location).toBe(`/login?error=${error}`);
  expect(await browser.me()).toMatchObject({ status: 401 });
});

test("the provider's answer works only in the browser that asked", async () => {
  const [asked, other] = [visitor(install.url, { host: "nas.test" }), visitor(install.url, { host: "nas.test" })];
  await other.submit("signin/oidc");
  const back = await other.visit(await throughProvider(asked, "ann@example.com"));
  expect(back.headers.location).toContain("error=OAuthCallback");
  expect(await other.me()).toMatchObject({ status: 401 });
});

test("a user without a password cannot sign in with one", async () => {
  expect((await visitor(install.url).signIn("ann@example.com", "")).error).toBe("CredentialsSignin");
});

test("a provider that is away is an error on the page, with its cause in the log", async () => {
  providerServer.close().closeAllConnections();
  expect((await visitor(install.url).submit("signin/oidc")).error).toBe("OAuthSignin");
  await expect.poll(server.output).toContain("ECONNREFUSED");
  expect(server.output()).not.toContain(CLIENT.client_secret);
});
