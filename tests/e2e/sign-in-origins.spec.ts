import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";
import { ADMIN, expect, test } from "./support/fixtures";

/** A TLS proxy that, like nginx unless told otherwise, puts its upstream's name in Host. */
async function startTlsProxy(upstream) {
  const options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=nas.test -keyout - -out -".split(" ");
  const pem = execFileSync("openssl", options, { stdio: "pipe" });
  const proxy = createServer({ key: pem, cert: pem }, (incoming, response) => {
    const headers = { ...incoming.headers, host: new URL(upstream).host, "x-forwarded-proto": "https" };
    const forwarded = request(upstream + incoming.url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(forwarded.on("error", () => response.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return proxy;
}

test("a browser signs in and writes through a TLS proxy", async ({ browser, install }) => {
  const proxy = await startTlsProxy(install.url);
  const baseURL = `https://nas.test:${proxy.address().port}`;
  const context = await browser.newContext({ baseURL, ignoreHTTPSErrors: true });
  try {
    const page = await context.newPage();
    await page.goto("/deliveries?state=delivered");
    await page.getByLabel("Email").fill(ADMIN.email);
    await page.getByLabel("Password", { exact: true }).fill(ADMIN.password);
    await page.getByRole("button", { name: "Sign in", exact: true }).click();
    await page.waitForURL("/deliveries?state=delivered");

    const body = JSON.stringify({ name: "through the proxy", role: "viewer" });
    expect(
      await page.evaluate(async (body) => (await fetch("/api/tokens", { method: "POST", body })).status, body),
    ).toBe(201);
    expect(new Set((await context.cookies()).map(({ secure }) => secure))).toEqual(new Set([true]));
  } finally {
    await context.close();
    proxy.close().closeAllConnections();
  }
});

test("a page on another port of the same host gets the cookie sent, but cannot write with it", async ({
  page,
  baseURL,
  install,
  receiver,
}) => {
  receiver.respond = (_request, response) =>
    void response.writeHead(200, { "content-type": "text/html" }).end("<p>Hello");
  const neighbour = await page.context().newPage();
  await neighbour.goto(receiver.url.replace("127.0.0.1", "nas.test"));
  const answered = neighbour.waitForResponse(`${baseURL}/api/tokens`);
  await neighbour.evaluate((action) => {
    document.body.innerHTML = `<form method="post" enctype="text/plain" action="${action}">
      <input name='{"role": "admin", "name": "a' value='b"}'></form>`;
    document.forms[0].submit();
  }, `${baseURL}/api/tokens`);
  expect((await answered).status()).toBe(403);
  expect((await install.ok("GET", "/api/tokens")).items).toEqual([]);
});
