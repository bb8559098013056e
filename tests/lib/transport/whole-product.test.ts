import { createHmac } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { afterEach, expect, test, vi } from "vitest";
import { idsOf, numbered, startRunning } from "@/tests/support/running";
import { tempDir } from "@/tests/support/temp-dir";
import { startOAuthServer } from "./oauth-server";
import { verifiedClaims } from "./read-jwt";
import { answerWithoutEnd, dropReused, makeCa, newKey, startTlsReceiver, watchSockets } from "./support";

afterEach(() => vi.unstubAllEnvs());

const EVENT = { event: "file.uploaded", event_id: "e0", data: { path: "caf\u00e9 \u{1f600}.txt" } };

test("every auth mode, saved over REST, reaches its receiver", async () => {
  const oauth = await startOAuthServer();
  const [rsa, ec] = [newKey("rsa", { modulusLength: 2048 }), newKey()];
  const key_file = join(tempDir(), "key.pem");
  writeFileSync(key_file, rsa.pem("pkcs1"));
  vi.stubEnv("HOOK_TOKEN", "from-env\n");
  const app = await startRunning({
    basic: { auth: { mode: "basic", username: "zo\u00eb", password: "p:\u5bc6" } },
    bearer: { auth: { mode: "bearer", token_env: "HOOK_TOKEN" } },
    custom: { auth: { mode: "custom", header: "X-API-Key", value: "k" }, signature: { secret: "topsecretvalue" } },
    hs: { auth: { mode: "jwt", algorithm: "HS256", key_env: "HOOK_TOKEN", extra_claims: { jti: "x", tenant: 7 } } },
    rs: { auth: { mode: "jwt", algorithm: "RS256", key_file, issuer: "cds", audience: "audit" } },
    es: { auth: { mode: "jwt", algorithm: "ES256", key: ec.pem("sec1"), subject: "nas" } },
    oauth: { auth: { ...oauth.auth, scope: "hooks" } },
  });
  await app.post(EVENT);
  await app.reaches(Array(7).fill("delivered"));

  const got = Object.fromEntries(app.receiver.requests.map((request) => [request.path.slice(1), request]));
  expect(got.basic.headers.authorization).toBe("Basic em/DqzpwOuWvhg==");
  expect(got.bearer.headers.authorization).toBe("Bearer from-env");
  const { headers, raw } = got.custom;
  const digest = createHmac("sha256", "topsecretvalue")
    .update(`${headers["x-cds-timestamp"]}.`)
    .update(raw)
    .digest("hex");
  expect(headers).toMatchObject({ "x-api-key": "k", "x-cds-signature": `sha256=${digest}` });
  expect(verifiedClaims(got.hs, "HS256", "from-env")).toMatchObject({ jti: "e0", tenant: 7 });
  expect(verifiedClaims(got.rs, "RS256", rsa.publicKey)).toMatchObject({ jti: "e0", iss: "cds", aud: "audit" });
  expect(verifiedClaims(got.es, "ES256", ec.publicKey)).toMatchObject({ jti: "e0", sub: "nas" });
  expect(await oauth.find(got.oauth.headers.authorization.slice(7))).toMatchObject({ scope: "hooks" });
});

test("the secret that Tierhook made verifies, and after a rotation both do", async () => {
  const app = await startRunning({});
  const first = (await app.configure({ hook: { signature: { scheme: "standard" } } })).signing_secrets.hook;
  await app.post(EVENT);
  await app.reaches(["delivered"]);
  const second = (await app.ok("POST", `/api/targets/${(await app.lane()).id}/rotate-secret`)).signing_secret;
  await app.post({ ...EVENT, event_id: "e1" });
  await app.reaches(["delivered", "delivered"]);

  const [before, after] = app.receiver.requests;
  const verify = (secret, { raw, headers }) => new Webhook(secret).verify(raw, headers).event_id;
  expect([verify(first, before), verify(first, after), verify(second, after)]).toEqual(["e0", "e1", "e1"]);
  expect(() => verify(second, before)).toThrow();
});

test("a URL's user, path and query arrive as typed", async () => {
  const app = await startRunning({});
  const path = "/a/../x?sig=a%2Bb%3D&x=%2F&q='";
  await app.configure({ hook: { url: app.receiver.url.replace("//", "//bob:p%40ss@") + path } });
  await app.post(EVENT);
  await app.reaches(["delivered"]);
  expect(app.receiver.requests).toMatchObject([{ path, headers: { authorization: `Basic ${btoa("bob:p@ss")}` } }]);
});

test("what could never be sent is refused at save, by name", async () => {
  const app = await startRunning({}, { worker: false });
  const inDataDir = join(app.ctx.settings.TIERHOOK_DATA_DIR, "key");
  for (const [fields, words] of [
    [{ headers: { "X-Mood": "\u{1f600}" } }, "X-Mood"],
    [{ auth: { mode: "bearer", token_env: "TIERHOOK_ADMIN_TOKEN" } }, "token_env"],
    [{ auth: { mode: "jwt", algorithm: "HS256", key_file: inDataDir } }, "data directory"],
    [{ ca_cert: "not a certificate" }, "ca_cert"],
    [{}, "allow_private_network"],
  ]) {
    const { status, text } = await app.call("PUT", "/api/webhooks", {
      allow_private_addresses: words !== "allow_private_network",
      targets: [{ name: "hook", url: app.receiver.url, events: ["*"], ...fields }],
    });
    expect({ status, text }).toEqual({ status: 422, text: expect.stringContaining(words) });
  }
  expect(await app.lane()).toBeUndefined();
});

test("a receiver that drops each connection it has used causes no failed attempt", async () => {
  const app = await startRunning({ hook: {} }, { respond: dropReused("resetAndDestroy") });
  await app.post(numbered(5));
  await app.reaches(Array(5).fill("delivered"));
  expect(app.receiver.requests.length).toBeGreaterThan(5);
  expect((await app.deliveries()).map(({ attempts }) => attempts)).toEqual([1, 1, 1, 1, 1]);
});

test("200 and a body without end is delivered, and the connection closed", async () => {
  const app = await startRunning({ hook: { timeout_seconds: 120 } }, { respond: answerWithoutEnd });
  const sockets = watchSockets(app.receiver.server);
  const events = numbered(5);
  await app.post(events);
  await app.reaches(Array(5).fill("delivered"));
  expect(app.receiver.ids()).toEqual(idsOf(events));
  await expect.poll(() => sockets.open.size).toBe(0);
});

test("an untrusted certificate is explained, and a CA with a client certificate mends it", async () => {
  const ca = makeCa();
  const { url, requests } = await startTlsReceiver({ ...ca.issue(), ca: ca.pem, requestCert: true });
  const app = await startRunning({ hook: { url, max_attempts: 1 } });
  await app.post(EVENT);
  await app.reaches(["dead_letter"]);
  const [{ event_seq, slot, category, error_code }] = await app.deliveries();
  expect([category, error_code]).toEqual(["network_error", "tls_untrusted"]);
  expect((await app.call("GET", `/api/deliveries/${event_seq}-${slot}`)).text).toContain("Add your CA to this target.");

  await app.configure({ hook: { url, ca_cert: ca.pem, client_cert: ca.issue({ name: "tierhook" }) } });
  await app.ok("POST", `/api/deliveries/${event_seq}-${slot}/replay`, {});
  await app.reaches(["delivered"]);
  expect(requests).toMatchObject([{ client: "tierhook" }]);
});

test("switching private addresses off ends the connection, and the next event is a dead letter at once", async () => {
  const app = await startRunning();
  app.receiver.server.keepAliveTimeout = 600_000;
  const sockets = watchSockets(app.receiver.server);
  await app.post(EVENT);
  await app.reaches(["delivered"]);

  await app.ok("PUT", "/api/webhooks", { ...(await app.ok("GET", "/api/webhooks")), allow_private_addresses: false });
  await app.post({ ...EVENT, event_id: "e1" });
  await app.reaches(["delivered", "dead_letter"]);
  expect((await app.deliveries())[1]).toMatchObject({
    attempts: 1,
    category: "egress_denied",
    error_code: "address_private",
  });
  expect(app.receiver.ids()).toEqual(["e0"]);
  await expect.poll(() => sockets.open.size, { timeout: 10_000 }).toBe(0);
});
