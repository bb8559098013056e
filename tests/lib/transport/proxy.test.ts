// tinyproxy passes everything to one upstream of the test's own, which dials loopback whatever the name.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "@/lib/base/settings";
import { parseUrl } from "@/lib/base/url";
import { routeTo } from "@/lib/transport/dial";
import { egressPolicy } from "@/lib/transport/egress";
import { waysOut } from "@/lib/transport/http/proxy";
import { freePort } from "@/tests/support/processes";
import { startReceiver } from "@/tests/support/start-receiver";
import { tempDir } from "@/tests/support/temp-dir";
import { failed, listen, makeCa, startSender, startTlsReceiver, targetOf } from "./support";

const HOST = "hooks.example.test";
const unknown = async () => Promise.reject(Object.assign(new Error(), { code: "ENOTFOUND" }));
const through = (TIERHOOK_PROXY, env = {}) => startSender({ TIERHOOK_PROXY, ...env }, unknown);

async function startProxy(settings = "") {
  const seen = [];
  const upstream = createServer((incoming, response) => {
    const { port, pathname } = new URL(incoming.url);
    const { method, headers } = incoming;
    seen.push(`${method} ${incoming.url}`);
    const onward = request({ host: "127.0.0.1", port, path: pathname, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward);
  }).on("connect", ({ url }, socket) => {
    seen.push(`CONNECT ${url}`);
    const onward = connect(Number(url.split(":")[1]), "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(onward).pipe(socket);
    }).on("error", () => socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n"));
    socket.on("close", () => onward.destroy());
  });
  const [port, file] = [await freePort(), join(tempDir(), "tinyproxy.conf")];
  const lines = [`Port ${port}`, "Listen 127.0.0.1", "Timeout 30", "MaxClients 20", "BasicAuth me pass-word", settings];
  writeFileSync(file, `${lines.join("\n")}\nUpstream http 127.0.0.1:${await listen(upstream)}\n`);
  const child = spawn("tinyproxy", ["-d", "-c", file], { stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  const answers = () =>
    new Promise((resolve) => {
      const socket = connect(port, "127.0.0.1", () => resolve(Boolean(socket.destroy()))).on("error", () =>
        resolve(false),
      );
    });
  await expect.poll(answers).toBe(true);
  return { seen, port, url: `http://me:pass%2Dword@127.0.0.1:${port}` };
}

test("http and an OAuth2 token request go through the proxy, and a private address goes direct", async () => {
  const proxy = await startProxy();
  const receiver = await startReceiver((_, response) => void response.end('{"access_token":"abc"}'));
  const origin = receiver.url.replace("127.0.0.1", HOST);
  const send = through(proxy.url);
  const auth = { mode: "oauth2", token_url: `${origin}/token`, client_id: "a", client_secret: "b" };
  expect(await send(targetOf(`${origin}/in`, { auth, method: "PUT" }))).toMatchObject({ delivered: true });
  expect(await send(targetOf(`${receiver.url}/near`))).toMatchObject({ delivered: true });
  expect(proxy.seen).toEqual([`POST ${origin}/token`, `PUT ${origin}/in`]);
  expect(receiver.requests[1].headers).toMatchObject({ authorization: "Bearer abc", host: new URL(origin).host });
  expect(receiver.requests.map(({ headers }) => headers["proxy-authorization"])).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("https goes through one tunnel, with the target's own TLS settings", async () => {
  const [proxy, ca] = [await startProxy(), makeCa()];
  const receiver = await startTlsReceiver({ ...ca.issue({ hosts: `DNS:${HOST}` }), ca: ca.pem, requestCert: true });
  const send = through(proxy.url);
  const fields = { ca_cert: ca.pem, client_cert: ca.issue({ name: "me" }) };
  const target = targetOf(`https://${HOST}:${receiver.port}`, fields);
  expect([await send(target), await send(target)]).toMatchObject([{ delivered: true }, { delivered: true }]);
  expect(proxy.seen).toEqual([`CONNECT ${HOST}:${receiver.port}`]);
  expect(receiver.requests[0]).toMatchObject({ client: "me", servername: HOST });
  expect(receiver.requests[0].headers).not.toHaveProperty("proxy-authorization");
  expect(await send(targetOf(target.url))).toEqual(failed("network_error", "tls_untrusted"));
  const other = targetOf(`https://other.example.test:${receiver.port}`, fields);
  expect(await send(other)).toEqual(failed("network_error", "tls_wrong_host"));
});

test("each way in which a proxy fails has its own code", async () => {
  const [closed, ca] = [await freePort(), makeCa()];
  const proxy = await startProxy(`ConnectPort ${closed}`);
  const untrusted = await listen(createTlsServer(ca.issue()));
  const codeOf = async (proxyUrl, url, env?, fields?) =>
    (await through(proxyUrl, env)(targetOf(url, fields))).error_code;
  const [secure, anonymous] = [`https://${HOST}:${closed}`, `http://127.0.0.1:${proxy.port}`];
  expect(await codeOf(`http://127.0.0.1:${closed}`, secure)).toBe("proxy_unreachable");
  expect(await codeOf(anonymous, secure)).toBe("proxy_login_refused");
  expect(await codeOf(anonymous, `http://${HOST}:${closed}`)).toBe("proxy_login_refused");
  expect(await codeOf(proxy.url.replace("word", "wrong"), secure)).toBe("proxy_login_refused");
  expect(await codeOf(proxy.url, `https://${HOST}:${proxy.port}`)).toBe("proxy_denied");
  expect(await codeOf(proxy.url.replace("word", "wrong"), `http://${HOST}:${closed}`)).toBe("proxy_login_refused");
  expect(await codeOf(proxy.url, secure)).toBe("proxy_failed");
  const lax = { verify_tls: false, ca_cert: ca.pem };
  expect(await codeOf(`https://127.0.0.1:${untrusted}`, secure, {}, lax)).toBe("proxy_tls_failed");
  expect(await codeOf(proxy.url, secure, { TIERHOOK_EGRESS_HOSTS: "a.example.test" })).toBe("host_not_allowed");
  expect(await codeOf(proxy.url, `http://${HOST}:${closed}`, { TIERHOOK_REQUIRE_HTTPS: "true" })).toBe(
    "https_required",
  );
});

// These only choose. Nothing is dialled.
test.each([
  ["a.example.com", ["8.8.4.4"], {}, "none", true],
  ["a.example.com", ["8.8.4.4", "10.0.0.1"], {}, "none", false],
  ["a.example.com", ["192.0.2.1"], {}, "any", false],
  ["a.example.com", [], {}, "any", true],
  ["a.example.com", [], {}, "none", false],
  ["a.example.com", [], { TIERHOOK_EGRESS_HOSTS: "*.example.com" }, "none", true],
  ["nas.local", [], {}, "any", false],
  ["nas", [], {}, "any", false],
  ["a.example.com", ["8.8.4.4"], { TIERHOOK_NO_PROXY: "b.org, .Example.com" }, "any", false],
  ["anexample.com", ["8.8.4.4"], { TIERHOOK_NO_PROXY: "example.com,::/0" }, "any", true],
  ["a.example.com", ["8.8.4.4"], { TIERHOOK_NO_PROXY: "8.8.0.0/16" }, "any", false],
  ["a.example.com", ["8.8.4.4"], { TIERHOOK_NO_PROXY: "*" }, "any", false],
])("%s at %j with %j and access %s: proxy %s", async (host, addresses, env, access, expected) => {
  const settings = readSettings({ TIERHOOK_PROXY: "http://127.0.0.1:1", ...env });
  const resolve = async () => addresses.map((address) => ({ address, family: 4 }));
  const choose = waysOut({ policy: egressPolicy(settings), resolve }, settings);
  expect("proxy" in (await choose(routeTo(parseUrl(`https://${host}`), access, { key: "" })))).toBe(expected);
});

test("a bad setting is refused without being quoted", () => {
  for (const TIERHOOK_PROXY of ["socks5://me:hush@h:1", "h:3128", "http://me:hush/@h"]) {
    expect(() => readSettings({ TIERHOOK_PROXY })).toThrow(/^TIERHOOK_PROXY must look like (?!.*hush)/);
  }
  expect(() => readSettings({ TIERHOOK_NO_PROXY: "http://a" })).toThrow(/without a scheme/);
});
