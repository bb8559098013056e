import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { afterEach, expect, test, vi } from "vitest";
import { startReceiver } from "@/tests/support/start-receiver";
import { failed, startSender, targetOf, WHSEC } from "./support";

afterEach(() => vi.unstubAllEnvs());

const body = '{"path":"caf\u00e9 \u{1f600}", "half":"\ud83d"}';

async function sendSigned(signature, options?) {
  const receiver = await startReceiver();
  const target = { ...targetOf(receiver.url, { auth: { mode: "bearer", token: "t" } }), signature };
  return { result: await startSender()(target, options), ...receiver.requests[0] };
}

test("hmac gives the known vector, beside the auth mode's header", async () => {
  const { headers } = await sendSigned({ secret: "topsecretvalue" }, { now: 1_700_000_000_500 });
  expect(headers).toMatchObject({
    authorization: "Bearer t",
    "x-cds-timestamp": "1700000000",
    "x-cds-signature": "sha256=14a0d2a3860a9735ff6481e48e06c8dac8ced4551e8e830458cd3f50a6d07142",
  });
});

test("hmac signs the bytes on the wire, with a UTF-8 secret from a variable, in the headers it is given", async () => {
  vi.stubEnv("HOOK_SECRET", "\u5bc6\u94a5\n");
  const signature = { secret_env: "HOOK_SECRET", algorithm: "sha512", header: "X-Sig", timestamp_header: "X-At" };
  const { headers, raw } = await sendSigned(signature, { body });
  const digest = createHmac("sha512", "\u5bc6\u94a5").update(`${headers["x-at"]}.`).update(raw).digest("hex");
  expect(headers["x-sig"]).toBe(`sha512=${digest}`);
  expect(headers).not.toHaveProperty("x-cds-signature");
});

test.each([24, 31, 32])("standardwebhooks verifies a secret of %i bytes, padded or not", async (length) => {
  const secret = `whsec_${Buffer.alloc(length, 0xfb).toString("base64")}`;
  vi.stubEnv("HOOK_SECRET", `${secret}\n`);
  for (const source of [{ secret }, { secret: secret.replaceAll("=", "") }, { secret_env: "HOOK_SECRET" }]) {
    const { headers, raw } = await sendSigned({ scheme: "standard", ...source }, { body });
    expect(new Webhook(secret).verify(raw, headers).path).toBe("caf\u00e9 \u{1f600}");
    expect(() => new Webhook(WHSEC).verify(raw, headers)).toThrow();
  }
});

test("after a rotation both secrets verify, until the old one's time is up", async () => {
  const now = Date.now();
  const previous = { secret: `whsec_${Buffer.alloc(32, "old").toString("base64")}`, until: now + 1 };
  const signature = { scheme: "standard", secret: WHSEC, previous };

  const during = await sendSigned(signature, { now });
  expect(during.headers["webhook-signature"]).toMatch(/^v1,\S+ v1,\S+$/);
  for (const secret of [WHSEC, previous.secret]) {
    expect(new Webhook(secret).verify(during.raw, during.headers)).toEqual({ a: 1 });
  }
  const after = await sendSigned(signature, { now: previous.until });
  expect(new Webhook(WHSEC).verify(after.raw, after.headers)).toEqual({ a: 1 });
  expect(() => new Webhook(previous.secret).verify(after.raw, after.headers)).toThrow();
});

test.each([
  ["hmac", "", "env_missing"],
  ["standard", "", "env_missing"],
  ["standard", "whsec_not base64", "signing_secret_invalid"],
])("%s with the secret %j sends nothing", async (scheme, value, code) => {
  vi.stubEnv("HOOK_SECRET", value);
  expect(await sendSigned({ scheme, secret_env: "HOOK_SECRET" })).toEqual({
    result: failed("secret_unavailable", code),
  });
});
