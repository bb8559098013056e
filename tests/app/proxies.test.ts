import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Agent, setGlobalDispatcher } from "undici";
import { afterAll, expect, test } from "vitest";
import { send } from "@/components/api/client";
import { makeCa } from "@/tests/lib/transport/support";
import { addUser } from "@/tests/support/access";
import { createInstall, freePort } from "@/tests/support/processes";
import { startProxy } from "@/tests/support/proxies";
import { visitor } from "@/tests/support/visitor";

const install = await createInstall({ TIERHOOK_HOST: "127.0.0.1" });
afterAll(() => install.close());
await install.start("serve");
const { email } = await addUser(install, "ann@example.com");

const manual = readFileSync("docs/operations.md", "utf8");
const blockFor = (program) => new RegExp(`\`\`\`${program}\n(.*?)\`\`\``, "s").exec(manual)[1];
const NGINX = blockFor("nginx");
// What is inside the site's braces.
const CADDY = /\{(.*)\}/s.exec(blockFor("caddy"))[1];

function behind(program, site, port = install.env.PORT) {
  const ca = makeCa();
  setGlobalDispatcher(new Agent({ connect: { ca: ca.pem } }));
  return startProxy(program, site.replace("127.0.0.1:3000", `127.0.0.1:${port}`), ca.issue());
}

test.each([
  ["Caddy, which compresses", "caddy", CADDY, "gzip"],
  ["nginx", "nginx", NGINX, undefined],
  // Debian's nginx has no HTTP/3, so a header that nobody sends stands in for the missing Host.
  ["nginx with no $http_host, as on HTTP/3", "nginx", NGINX.replaceAll("$http_host", "$http_absent"), undefined],
])("behind %s, a user signs in with Secure cookies, saves and signs out", async (name, program, site, coding) => {
  const origin = await behind(program, site);
  const browser = visitor(origin);
  const { url, cookies } = await browser.signIn(email, undefined, { callbackUrl: "/config" });
  expect(url.href).toBe(`${origin}/config`);
  expect(cookies.join()).toContain(".session=");
  for (const cookie of cookies) expect(cookie).toMatch(/^__Host-.*; Secure/);
  expect((await browser.visit("/config")).status).toBe(200);

  // Long enough for Caddy to compress.
  const targets = [..."abcdefghijkl"].map((name) => ({ name, url: "http://127.0.0.1:9/", events: ["sync.failed"] }));
  await install.ok("PUT", "/api/webhooks", { targets });
  const { headers } = await browser.visit("/api/webhooks", { headers: { "accept-encoding": "gzip" } });
  expect(headers["content-encoding"]).toBe(coding);
  // Newer releases of Caddy add this to the tag themselves. Debian 12's does not.
  const etag = coding ? headers.etag.replace(/(-gzip)?"$/, '-gzip"') : headers.etag;
  const save = () =>
    browser.visit("/api/webhooks", { method: "PUT", json: { enabled: false }, headers: { origin, "if-match": etag } });
  expect([(await save()).status, (await save()).status], name).toEqual([200, 412]);

  await browser.submit("signout");
  expect(await browser.me()).toMatchObject({ status: 401 });
});

test("the pages tell a proxy's own answers as the proxy's", async () => {
  const own = `
    client_max_body_size 1k;
    location /locked { return 401; }
    location /portal { default_type text/html; return 200 "<h1>Sign in</h1>"; }
    location /json { default_type application/json; return 403 "{}"; }`;
  const origin = await behind("nginx", NGINX.replace(/client_max_body_size.*/, "") + own, await freePort());
  const refusal = (method, path, body?) =>
    send({ method, path: origin + path, body: JSON.stringify(body) }).then(expect.unreachable, (error) => error);

  const large = await refusal("PUT", "/api/config", "x".repeat(2000));
  expect([large.message, large.isOutage]).toEqual([expect.stringMatching(/proxy.*too large \(413\)/), false]);
  expect((await refusal("GET", "/locked")).message).toMatch(/proxy.*\(401\)/);
  expect((await refusal("GET", "/json")).message).toMatch(/proxy.*\(403\)/);
  expect((await refusal("GET", "/portal")).message).toContain("not from Tierhook");
  expect((await refusal("GET", "/api/status")).isOutage).toBe(true);
  expect((await refusal("PUT", "/api/webhooks", {})).message).toMatch(/\(502\).*not known whether this was done/);
});

test("with Compose, TIERHOOK_HOST narrows the published port and stays out of the container", () => {
  const compose = readFileSync("compose.yaml", "utf8");
  // Compose fills in variables as a shell does.
  const ports = /- (".*:3000")/.exec(compose)[1];
  const published = (env) => execFileSync("/bin/sh", ["-c", `printf %s ${ports}`], { env, encoding: "utf8" });
  expect([published({}), published({ TIERHOOK_HOST: "127.0.0.1" })]).toEqual(["3000:3000", "127.0.0.1:3000:3000"]);
  expect(compose).toMatch(/environment:.*TIERHOOK_HOST: ""/s);
});
