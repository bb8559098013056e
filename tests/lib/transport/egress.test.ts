import { describe, expect, test, vi } from "vitest";
import { readSettings } from "@/lib/base/settings";
import { parseUrl } from "@/lib/base/url";
import { egressProblems } from "@/lib/transport/check-target";
import { addressRefusal, destinationRefusal, egressPolicy } from "@/lib/transport/egress";
import { startReceiver } from "@/tests/support/start-receiver";
import { failed, startSender, targetOf, toLoopback, watchSockets } from "./support";

const policyOf = (env) => egressPolicy(readSettings(env));
const words = (text) => text.trim().split(/\s+/);

describe("the classifier", () => {
  const unlisted = policyOf({});
  const listed = policyOf({ TIERHOOK_EGRESS_CIDRS: "0.0.0.0/0, ::/0" });
  const verdicts = (policy, address) =>
    ["any", "listed", "none"].map((access) => addressRefusal(policy, access, address));

  test.each(words("8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:8.8.8.8"))("%s is public", (address) => {
    expect(verdicts(unlisted, address)).toEqual([undefined, undefined, undefined]);
  });

  test.each(
    words("10.0.0.1 172.16.0.1 192.168.1.1 127.0.0.1 100.64.0.1 ::1 fd7a:115c:a1e0::1 ::ffff:10.0.0.1 ::ffff:7f00:1"),
  )("%s is private", (address) => {
    expect(verdicts(unlisted, address)).toEqual([undefined, "address_private", "address_private"]);
    expect(verdicts(listed, address)).toEqual([undefined, undefined, "address_private"]);
  });

  test.each(
    words(`169.254.7.7 224.0.0.1 0.0.0.0 0.1.2.3 255.255.255.255 240.0.0.1 192.0.2.1 198.51.100.1 203.0.113.1 198.18.0.1
      :: fe80::1 fe80::1%eth0 fec0::1 ff02::1 2001:db8::1 3fff::1 4000::1 2002:808:808::1 2001:0:808:808::1
      64:ff9b::808:808 64:ff9b:1::1 ::8.8.8.8 ::808:808 ::ffff:0:808:808 ::ffff:169.254.7.7`),
  )("%s is refused unless it is listed", (address) => {
    expect(verdicts(unlisted, address)).toEqual(Array(3).fill("address_reserved"));
    expect(verdicts(listed, address)).toEqual([undefined, undefined, undefined]);
  });

  test("a list covers its ranges, and no more", () => {
    const policy = policyOf({ TIERHOOK_EGRESS_CIDRS: "10.1.0.0/16,192.168.1.5/32,fd00::/64" });
    const addresses = words("10.1.9.9 10.2.0.1 ::ffff:10.1.0.1 192.168.1.5 192.168.1.6 fd00::9 fd01::9");
    expect(addresses.filter((address) => !addressRefusal(policy, "listed", address))).toEqual(
      words("10.1.9.9 ::ffff:10.1.0.1 192.168.1.5 fd00::9"),
    );
  });

  test("a list of hosts takes names, addresses and wildcards", () => {
    const policy = policyOf({ TIERHOOK_EGRESS_HOSTS: "NAS,*.example.com,0:0::1,b\u00fccher.lan" });
    const allowed = words("nas nas. a.example.com a.b.example.com [::1] b\u00fccher.lan");
    const hosts = [...allowed, ...words("nas.example.org example.com notexample.com [::2]")];
    expect(hosts.filter((host) => !destinationRefusal(policy, parseUrl(`http://${host}`)))).toEqual(allowed);
  });
});

describe("at save", () => {
  const check = (target, allow, resolve, env = {}) => egressProblems(target, readSettings(env), allow, resolve);

  test("judges the URL and the token URL by their addresses, and quotes only the origin", async () => {
    const auth = { mode: "oauth2", token_url: "http://login.lan/marker", client_id: "id" };
    const target = targetOf("http://bob:marker@2130706433/marker", { auth });
    expect(await check(target, true, toLoopback)).toEqual([]);
    const problems = await check(target, false, toLoopback);
    expect(problems).toEqual([
      { path: "url", message: expect.stringMatching(/^http:\/\/127.0.0.1 is not allowed.*allow_private_network/) },
      { path: "auth.token_url", message: expect.stringContaining("http://login.lan is not allowed") },
    ]);
    expect(JSON.stringify(problems)).not.toContain("marker");
  });

  test.each([
    ["does not resolve", () => Promise.reject(Object.assign(new Error(), { code: "ENOTFOUND" }))],
    ["never answers", () => new Promise(() => {})],
  ])("a name that %s is fine, unless its scheme is not", async (_what, resolve) => {
    expect(await check(targetOf("http://later.lan"), false, resolve)).toEqual([]);
    expect(await check(targetOf("http://later.lan"), true, resolve, { TIERHOOK_REQUIRE_HTTPS: "true" })).toHaveLength(
      1,
    );
  });
});

describe("at each connection", () => {
  const listed = { TIERHOOK_EGRESS_CIDRS: "127.0.0.1/32" };

  test.each([
    [{}, false, "address_private"],
    [{}, true, "address_private"],
    [listed, false, "address_private"],
    [{ ...listed, TIERHOOK_EGRESS_HOSTS: "other" }, true, "host_not_allowed"],
    [{ ...listed, TIERHOOK_REQUIRE_HTTPS: "true" }, true, "https_required"],
  ])("%j with allow_private_network %s dials nothing", async (env, allow_private_network, code) => {
    const receiver = await startReceiver();
    const sockets = watchSockets(receiver.server);
    const send = startSender(env, toLoopback);
    for (const host of ["127.0.0.1", "nas", "[::ffff:127.0.0.1]", "0x7f.1"]) {
      const target = targetOf(receiver.url.replace("127.0.0.1", host), { allow_private_network });
      expect(await send(target, { allowPrivateAddresses: false })).toEqual(failed("egress_denied", code));
    }
    expect(sockets.total).toBe(0);
  });

  test("a name is looked up once a connection, and only its allowed addresses are dialled", async () => {
    const receiver = await startReceiver((_request, response) => response.setHeader("Connection", "close").end());
    const at = (...addresses) => addresses.map((address) => ({ address, family: 4 }));
    const resolve = vi
      .fn()
      .mockResolvedValueOnce(at("127.0.0.2", "127.0.0.1"))
      .mockResolvedValue(at("127.0.0.1", "127.0.0.2"));
    const target = targetOf(receiver.url.replace("127.0.0.1", "nas"), { allow_private_network: true });
    const strict = { allowPrivateAddresses: false };
    const send = startSender(listed, resolve);
    expect(await send(target, strict)).toMatchObject({ status: 200 });
    expect(resolve).toHaveBeenCalledTimes(1);

    const elsewhere = startSender({ TIERHOOK_EGRESS_CIDRS: "127.0.0.2/32" }, resolve);
    expect(await elsewhere(target, strict)).toMatchObject({ category: "network_error" });
    resolve.mockResolvedValue(at("127.0.0.2"));
    expect(await send(target, strict)).toEqual(failed("egress_denied", "address_private"));
    expect(receiver.requests).toHaveLength(1);
  });

  test.each([
    ["the global switch", { allowPrivateAddresses: true }],
    ["the target's own", { allowPrivateAddresses: false }],
  ])("switching off %s ends the kept-alive connection", async (_what, before) => {
    const receiver = await startReceiver();
    receiver.server.keepAliveTimeout = 600_000;
    const sockets = watchSockets(receiver.server);
    const send = startSender(listed);
    expect(await send(targetOf(receiver.url, { allow_private_network: true }), before)).toMatchObject({ status: 200 });
    const result = await send(targetOf(receiver.url), { allowPrivateAddresses: false });
    expect(result).toEqual(failed("egress_denied", "address_private"));
    await expect.poll(() => sockets.open.size, { timeout: 10_000 }).toBe(0);
  });
});
