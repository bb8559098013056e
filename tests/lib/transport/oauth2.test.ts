import { afterEach, expect, test, vi } from "vitest";
import { startReceiver } from "@/tests/support/start-receiver";
import { startOAuthServer } from "./oauth-server";
import { failed, makeCa, startSender, startTlsReceiver, targetOf, toLoopback } from "./support";

afterEach(() => vi.unstubAllEnvs());

async function setUp(options?) {
  const server = await startOAuthServer(options);
  const receiver = await startReceiver(server.guard);
  const send = startSender();
  const sendWith = (auth?, sendOptions?) =>
    send(targetOf(receiver.url, { auth: { ...server.auth, ...auth } }), sendOptions);
  const burst = async () =>
    (await Promise.all(Array.from({ length: 10 }, () => sendWith()))).map(({ status }) => status);
  return { server, receiver, sendWith, burst };
}

const clientOf = (token_url) => ({ mode: "oauth2", token_url, client_id: "id", client_secret: "secret" });

test.each(["client_secret_basic", "client_secret_post"])(
  "gets a token by %s, once for all who wait",
  async (method) => {
    const { server, burst } = await setUp({ method });
    expect([...(await burst()), ...(await burst())]).toEqual(Array(20).fill(200));
    expect(server.grants).toHaveLength(1);
  },
);

test("each scope has its own token, and the secret may come from a variable", async () => {
  const { server, sendWith } = await setUp();
  vi.stubEnv("HOOK_SECRET", `${server.auth.client_secret}\n`);
  await sendWith({ scope: "hooks" });
  await sendWith({ scope: "hooks audit", client_secret: undefined, client_secret_env: "HOOK_SECRET" });
  expect(await Promise.all(server.grants.map(server.find))).toMatchObject([
    { scope: "hooks" },
    { scope: "hooks audit" },
  ]);
});

test("renews a token shortly before it expires", async () => {
  const { server, sendWith } = await setUp({ ttl: 600 });
  const counts = [];
  for (const seconds of [0, 569, 571]) {
    await sendWith({}, { now: seconds * 1000 });
    counts.push(server.grants.length);
  }
  expect(counts).toEqual([1, 1, 2]);
});

test("a revoked token is renewed once for all who met the 401", async () => {
  const { server, burst } = await setUp();
  await burst();
  await (await server.find(server.grants[0])).destroy();
  expect(await burst()).toEqual(Array(10).fill(200));
  expect(server.grants).toHaveLength(2);
});

test("a second 401 is the answer", async () => {
  const { server, receiver, sendWith } = await setUp();
  receiver.respond = () => 401;
  expect(await sendWith()).toMatchObject({ status: 401 });
  expect(receiver.requests.map(({ headers }) => headers.authorization.slice(7))).toEqual(server.grants);
  expect(server.grants).toHaveLength(2);
});

test("a wrong secret or scope sends nothing, and borrows no other client's token", async () => {
  const { receiver, sendWith } = await setUp();
  await sendWith();
  expect(await sendWith({ client_secret: "wrong" })).toEqual(failed("secret_unavailable", "token_refused"));
  expect(await sendWith({ scope: "other" })).toEqual(failed("secret_unavailable", "token_refused"));
  expect(receiver.requests).toHaveLength(1);
});

test.each([
  [503, '{"access_token":"t"}'],
  [302, '{"access_token":"t"}'],
  [200, "<html>"],
  [200, "{}"],
  [200, '{"access_token":"a\\nb"}'],
  [200, '{"access_token":"t","token_type":"DPoP"}'],
])("the answer %i %s is no token, and is not remembered", async (status, text) => {
  const endpoint = await startReceiver((_request, response) => response.writeHead(status).end(text));
  const receiver = await startReceiver();
  const send = startSender();
  const target = targetOf(receiver.url, { auth: clientOf(endpoint.url) });
  expect(await send(target)).toEqual(failed("secret_unavailable", "token_failed"));

  endpoint.respond = (_request, response) => response.end('{"access_token":"good","expires_in":"60"}');
  await send(target);
  expect(receiver.requests).toMatchObject([{ headers: { authorization: "Bearer good" } }]);
});

test("the token endpoint gets none of the target's headers, and its faults are named as its own", async () => {
  const hanging = await startReceiver(() => {});
  const untrusted = await startTlsReceiver(makeCa().issue());
  const receiver = await startReceiver();
  const send = startSender();
  const sendVia = ({ url }, timeout_seconds) =>
    send(targetOf(receiver.url, { auth: clientOf(url), headers: { "X-Key": "k" }, timeout_seconds }));
  expect(await sendVia(hanging, 0.5)).toEqual(failed("network_error", "token_unreachable"));
  expect(await sendVia(untrusted)).toEqual(failed("network_error", "token_tls_failed"));
  await expect.poll(() => hanging.requests[0]?.text).toBe("grant_type=client_credentials");
  expect(hanging.requests[0].headers).not.toHaveProperty("x-key");
  expect(receiver.requests).toEqual([]);
});

test("the egress rules cover the token URL", async () => {
  const receiver = await startReceiver();
  const send = startSender({ TIERHOOK_EGRESS_HOSTS: "127.0.0.1" }, toLoopback);
  const auth = clientOf(receiver.url.replace("127.0.0.1", "login.lan"));
  expect(await send(targetOf(receiver.url, { auth }))).toEqual(failed("egress_denied", "token_url_denied"));
  expect(receiver.requests).toEqual([]);
});
