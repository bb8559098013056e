import { generateKeyPair } from "jose";
import { expect, onTestFinished, test } from "vitest";
import { listenProvider } from "@/tests/support/oidc";
import { installOnTestCluster } from "@/tests/support/served";
import { visitor } from "@/tests/support/visitor";

const email = "ann@example.com";
const ann = { sub: "8d1f-ann", email };
const verified = { ...ann, email_verified: true };
const methods = (...listed) => ({ token_endpoint_auth_methods_supported: listed });

async function start(shape) {
  const provider = await listenProvider(shape);
  onTestFinished(provider.close);
  const install = await installOnTestCluster(provider.env);
  const web = await install.start("web");
  await install.ok("POST", "/api/users", { email, role: "operator" });

  /** Gives the email that a new browser is signed in as, or where it was sent instead. */
  async function signIn() {
    const browser = visitor(install.url);
    const { url } = await browser.submit("signin/oidc");
    const back = await browser.visit((await visitor(url).visit(url)).headers.location);
    return (await browser.me()).name ?? back.headers.location;
  }
  return { ...install, shape: provider.shape, web, signIn };
}

test.each([
  [
    "Microsoft Entra ID",
    {
      path: "/a-tenant/v2.0",
      claims: ann,
      discovery: methods("client_secret_post", "private_key_jwt", "client_secret_basic"),
    },
  ],
  [
    "authentik",
    {
      path: "/application/o/tierhook/",
      claims: { ...ann, email_verified: false },
      discovery: methods("client_secret_post", "client_secret_basic"),
    },
  ],
  ["Pocket ID", { claims: { ...ann, email_verified: false } }],
])("a provider shaped like %s lets a user in once an admin has approved", async (_name, shape) => {
  const { signIn, tierhook, web } = await start(shape);
  expect(await signIn()).toBe("/login?error=NeedsApproval&request=1");
  await expect.poll(web.output).toMatch(/8d1f-ann.*must approve/);
  expect(await tierhook("user", "requests")).toMatch(/1 +ann@example.com +operator +8d1f-ann +not verified/);
  await tierhook("user", "approve", "1");
  expect(await signIn()).toBe(email);
});

test("a provider shaped like Kanidm signs with ES256, and an unlinked user starts afresh", async () => {
  const { signIn, shape, tierhook, json } = await start({
    path: "/oauth2/openid/tierhook",
    alg: "ES256",
    claims: verified,
  });
  expect(await signIn()).toBe(email);
  shape.claims = { ...verified, sub: "made-anew" };
  expect(await signIn()).toContain("NeedsApproval");
  await tierhook("user", "decline", "1");
  expect((await json("user", "requests")).items).toEqual([]);
  await tierhook("user", "unlink", email);
  expect(await signIn()).toBe(email);
});

test("the discovery document decides what is accepted, and the log says why something is not", async () => {
  const { signIn, shape, web } = await start({ claims: verified });
  const algorithms = (...listed) => ({ discovery: { id_token_signing_alg_values_supported: listed } });
  const plain = {
    alg: undefined,
    key: undefined,
    discovery: {},
    secretInForm: false,
    claims: verified,
    userinfo: undefined,
  };
  for (const accepted of [
    { alg: "ES256", ...algorithms("RS256", "ES256") },
    { alg: "HS256" },
    { secretInForm: true, discovery: methods("client_secret_post") },
    { claims: ann, discovery: { userinfo_endpoint: undefined } },
    { claims: ann, userinfo: { error: "server_error" } },
  ]) {
    Object.assign(shape, plain, accepted);
    expect(await signIn(), JSON.stringify(accepted)).toBe(email);
  }
  for (const [refused, cause] of [
    [{ alg: "ES256", ...algorithms("RS256") }, "got: ES256"],
    [{ alg: "none", ...algorithms("RS256", "none") }, "got: none"],
    [{ alg: "ES256", key: (await generateKeyPair("ES256")).privateKey }, "failed to validate JWT signature"],
    [{ secretInForm: true }, "invalid_client"],
    [{ claims: { sub: "nameless" } }, "sent no email"],
    [{ claims: { sub: "stranger", email: "who@example.com" } }, "no user has this email"],
  ]) {
    Object.assign(shape, plain, refused);
    expect(await signIn(), cause).toContain("error=");
    await expect.poll(web.output).toContain(cause);
  }
});
