import { afterEach, expect, test, vi } from "vitest";
import { startReceiver } from "@/tests/support/start-receiver";
import { failed, makeCa, newKey, startSender, startTlsReceiver, targetOf, toLoopback } from "./support";

afterEach(() => vi.unstubAllEnvs());

test("a private CA and verify_tls hold for their own target, also on a warm connection", async () => {
  const [ca, other] = [makeCa(), makeCa()];
  const { url, requests } = await startTlsReceiver(ca.issue());
  const send = startSender();
  for (const fields of [{ ca_cert: ca.pem }, { ca_cert: `# bundle\n${other.pem}\n${ca.pem}` }, { verify_tls: false }]) {
    expect(await send(targetOf(url, fields))).toMatchObject({ status: 200 });
    expect(await send(targetOf(url))).toEqual(failed("network_error", "tls_untrusted"));
    expect(await send(targetOf(url, { ca_cert: other.pem }))).toEqual(failed("network_error", "tls_untrusted"));
  }
  expect(requests).toHaveLength(3);
});

test("NODE_TLS_REJECT_UNAUTHORIZED does not switch the check off", async () => {
  const { url } = await startTlsReceiver(makeCa().issue());
  vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
  expect(await startSender()(targetOf(url))).toEqual(failed("network_error", "tls_untrusted"));
});

test("the certificate is checked against the URL's host, which is sent as the server name", async () => {
  const ca = makeCa();
  const { port, requests } = await startTlsReceiver(ca.issue({ hosts: "DNS:nas.lan" }));
  const send = startSender({}, toLoopback);
  const sendTo = (host) => send(targetOf(`https://${host}:${port}`, { ca_cert: ca.pem }));
  expect(await sendTo("nas.lan")).toMatchObject({ status: 200 });
  expect(await sendTo("other.lan")).toEqual(failed("network_error", "tls_wrong_host"));
  expect(await sendTo("127.0.0.1")).toEqual(failed("network_error", "tls_wrong_host"));
  expect(requests).toMatchObject([{ servername: "nas.lan" }]);
});

test("an expired certificate and a plain port each have their code", async () => {
  const ca = makeCa();
  const expired = await startTlsReceiver(ca.issue({ days: -1 }));
  const plain = await startReceiver();
  const send = startSender();
  expect(await send(targetOf(expired.url, { ca_cert: ca.pem }))).toEqual(failed("network_error", "tls_expired"));
  expect(await send(targetOf(plain.url.replace("http", "https")))).toEqual(failed("network_error", "tls_not_spoken"));
});

test("mutual TLS goes with an auth mode, and each target shows its own certificate", async () => {
  const ca = makeCa();
  const { url, requests } = await startTlsReceiver({ ...ca.issue(), ca: ca.pem, requestCert: true });
  const [first, second] = [ca.issue({ name: "first" }), ca.issue({ name: "second" })];
  vi.stubEnv("HOOK_KEY", second.key);
  const send = startSender();
  const sendAs = (client_cert) =>
    send(targetOf(url, { ca_cert: ca.pem, client_cert, auth: { mode: "bearer", token: "t" } }));

  await sendAs(first);
  await sendAs({ cert: second.cert, key_env: "HOOK_KEY" });
  expect(await sendAs(undefined)).toEqual(failed("network_error", "tls_client_cert_refused"));
  expect(await sendAs(makeCa().issue())).toMatchObject({ category: "network_error" });
  expect(requests).toMatchObject([{ client: "first", headers: { authorization: "Bearer t" } }, { client: "second" }]);
});

test.each([
  ["", "env_missing"],
  ["not a key", "key_invalid"],
  [newKey().pem(), "client_key_mismatch"],
])("client key %# sends nothing", async (key, code) => {
  const ca = makeCa();
  const { url, requests } = await startTlsReceiver(ca.issue());
  vi.stubEnv("HOOK_KEY", key);
  const target = targetOf(url, { ca_cert: ca.pem, client_cert: { cert: ca.issue().cert, key_env: "HOOK_KEY" } });
  expect(await startSender()(target)).toEqual(failed("secret_unavailable", code));
  expect(requests).toEqual([]);
});
