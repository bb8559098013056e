import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import fc from "fast-check";
import { expect, test } from "vitest";
import { originOf, parseUrl } from "@/lib/base/url";
import { startReceiver } from "@/tests/support/start-receiver";
import { listen, startSender, targetOf, toLoopback } from "./support";

test.each([
  ["/x?sig=a%2Bb%3D&x=%2F"],
  ["/a/../b/./%2e%2E/c//d"],
  ["/it's?q='a'&b=\"<{`|^}>\""],
  ["/back\\slash/100%/%zz?"],
  ["/@me?to=a@b&next=http://x/"],
  ["", "/"],
  ["?a=1", "/?a=1"],
  ["/x#fragment", "/x"],
  ["/caf\u00e9?e=\u{1f600}", "/caf%C3%A9?e=%F0%9F%98%80"],
])("sends the path %j as typed", async (typed, sent = typed) => {
  const receiver = await startReceiver();
  await startSender()(targetOf(receiver.url + typed));
  expect(receiver.requests.map(({ path }) => path)).toEqual([sent]);
});

test.each([
  ["bob:p%40ss", "bob:p@ss"],
  ["bob:p@ss:w+rd", "bob:p@ss:w+rd"],
  ["bob", "bob:"],
  [":token", ":token"],
  ["b%C3%B6b:100%\u20ac", "b\u00f6b:100%\u20ac"],
])("sends %s@ as basic auth", async (userinfo, credentials) => {
  const receiver = await startReceiver();
  await startSender()(targetOf(`${receiver.url.replace("//", `//${userinfo}@`)}/x`));
  expect(receiver.requests[0].path).toBe("/x");
  expect(receiver.requests[0].headers).toMatchObject({
    host: new URL(receiver.url).host,
    authorization: `Basic ${Buffer.from(credentials).toString("base64")}`,
  });
});

test("an auth mode takes the Authorization header from the URL's user, and only that header", async () => {
  const receiver = await startReceiver();
  const send = startSender();
  const url = receiver.url.replace("//", "//a:b@");
  await send(targetOf(url, { auth: { mode: "bearer", token: "t" } }));
  await send(targetOf(url, { auth: { mode: "custom", header: "X-Key", value: "k" } }));
  expect(receiver.requests[0].headers.authorization).toBe("Bearer t");
  expect(receiver.requests[1].headers).toMatchObject({ authorization: "Basic YTpi", "x-key": "k" });
});

test.each(["nas", "my_service", "nas.local."])("reaches a host named %s", async (name) => {
  const receiver = await startReceiver();
  const url = receiver.url.replace("127.0.0.1", name);
  expect(await startSender({}, toLoopback)(targetOf(url))).toMatchObject({ status: 200 });
  expect(`http://${receiver.requests[0].headers.host}`).toBe(url);
});

const hasIpv6 = Object.values(networkInterfaces()).some((list) => list.some(({ address }) => address === "::1"));

test.runIf(hasIpv6)("reaches [::1]", async () => {
  const port = await listen(
    createServer((_request, response) => response.writeHead(204).end()),
    "::1",
  );
  expect(await startSender()(targetOf(`http://[::1]:${port}/`))).toMatchObject({ status: 204 });
});

test("goes to the rendered URL, which a format may have changed", async () => {
  const receiver = await startReceiver();
  const send = startSender();
  const target = targetOf(`${receiver.url}/topic`);
  await send(target);
  await send(target, { url: `${receiver.url}/` });
  expect(receiver.requests.map(({ path }) => path)).toEqual(["/topic", "/"]);
});

test.each([
  ["HTTPS://bob:pw@NAS:443/secret?token=1", "https://nas"],
  ["http://[::1]:8080/x", "http://[::1]:8080"],
  ["http://0x7f.1/x", "http://127.0.0.1"],
  ["http://bob:pa/ss@nas/", ""],
  ["secret", ""],
])("the origin of %s is %j", (url, origin) => {
  expect(originOf(url)).toBe(origin);
});

test("any text is either refused, or has WHATWG's origin and a path fit for a request line", () => {
  const piece = fc.oneof(fc.constantFrom(..."a1./\\@:?#%[]\u00e9\ud83d\0"), fc.string({ maxLength: 2 }));
  const property = fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
    const url = `http://h${pieces.join("")}`;
    const parsed = parseUrl(url);
    if ("problem" in parsed) return;
    expect(parsed.origin).toBe(new URL(url).origin);
    expect(parsed.path).toMatch(/^\/[!-~]*$/);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
