import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { createLogger } from "@/lib/base/log";
import { readSettings } from "@/lib/base/settings";
import { missingSecrets } from "@/lib/transport/secrets";
import { startReceiver } from "@/tests/support/start-receiver";
import { tempDir } from "@/tests/support/temp-dir";
import { verifiedClaims } from "./read-jwt";
import { failed, newKey, startSender, targetOf } from "./support";

afterEach(() => vi.unstubAllEnvs());

const rsa = newKey("rsa", { modulusLength: 2048 });
const ec = newKey();

async function sendWith(auth, options?, env?) {
  const receiver = await startReceiver();
  const result = await startSender(env)(targetOf(receiver.url, { auth }), options);
  return { result, request: receiver.requests[0] };
}

async function expectNothingSent(auth, code, env?) {
  expect(await sendWith(auth, {}, env)).toEqual({ result: failed("secret_unavailable", code), request: undefined });
}

describe.each([
  [{ mode: "basic", username: "zo\u00eb" }, "password", "p:\u5bc6", "authorization", "Basic em/DqzpwOuWvhg=="],
  [{ mode: "bearer" }, "token", "abc.def", "authorization", "Bearer abc.def"],
  [{ mode: "custom", header: "X-API-Key" }, "value", "cl\u00e9 1", "x-api-key", "cl\u00e9 1"],
  [{ mode: "custom", header: "Authorization" }, "value", "Token 1", "authorization", "Token 1"],
])("%j", (auth, field, secret, header, sent) => {
  test("sends its secret", async () => {
    const { request } = await sendWith({ ...auth, [field]: secret });
    expect(request.headers[header]).toBe(sent);
  });

  test.each(["", "\n", "\r\n"])("sends a variable that ends in %j", async (ending) => {
    vi.stubEnv("HOOK_SECRET", secret + ending);
    const { request } = await sendWith({ ...auth, [`${field}_env`]: "HOOK_SECRET" });
    expect(request.headers[header]).toBe(sent);
  });

  test("sends nothing without its secret", async () => {
    await expectNothingSent({ ...auth, [`${field}_env`]: "HOOK_SECRET" }, "env_missing");
    await expectNothingSent(auth, "secret_missing");
  });
});

test("mode none sends no credential", async () => {
  expect((await sendWith({ mode: "none" })).request.headers).not.toHaveProperty("authorization");
});

test("a variable is read at each send", async () => {
  const receiver = await startReceiver();
  const send = startSender();
  const target = targetOf(receiver.url, { auth: { mode: "bearer", token_env: "HOOK_SECRET" } });
  for (const value of ["", "one", "\n", "two"]) {
    vi.stubEnv("HOOK_SECRET", value);
    await send(target);
  }
  expect(receiver.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer one", "Bearer two"]);
});

test.each(["two\nlines", "\u{1f511}"])("a variable holding %j cannot go in a header", async (value) => {
  vi.stubEnv("HOOK_SECRET", value);
  await expectNothingSent({ mode: "bearer", token_env: "HOOK_SECRET" }, "secret_unsendable");
  await expectNothingSent({ mode: "custom", header: "X-Key", value_env: "HOOK_SECRET" }, "secret_unsendable");
});

test.each(["TIERHOOK_SECRET_KEY", "DATABASE_URL", "PGPASSWORD"])("%s is never read", async (name) => {
  vi.stubEnv(name, "set");
  await expectNothingSent({ mode: "bearer", token_env: name }, "env_forbidden");
  await expectNothingSent({ mode: "bearer", token_env: `${name}\0` }, "env_forbidden");
});

test.each(["toString", "__proto__"])("%s is not a variable", async (name) => {
  await expectNothingSent({ mode: "bearer", token_env: name }, "env_missing");
});

describe("jwt", () => {
  test.each([
    ["HS256", "a shared secret", "cl\u00e9 \u5bc6", "cl\u00e9 \u5bc6"],
    ["RS256", "PKCS#1", rsa.pem("pkcs1"), rsa.publicKey],
    ["RS256", "PKCS#8", rsa.pem(), rsa.publicKey],
    ["ES256", "SEC1", ec.pem("sec1"), ec.publicKey],
    ["ES256", "PKCS#8 with CRLF", ec.pem().replaceAll("\n", "\r\n"), ec.publicKey],
  ])("%s signs with %s, from the target, a variable or a file", async (algorithm, _form, key, verifyWith) => {
    const key_file = join(tempDir(), "key");
    writeFileSync(key_file, `${key}\n`);
    vi.stubEnv("HOOK_KEY", `${key}\n`);
    for (const source of [{ key }, { key_env: "HOOK_KEY" }, { key_file }]) {
      const { request } = await sendWith({ mode: "jwt", algorithm, ...source }, { now: 1_700_000_000_999 });
      expect(verifiedClaims(request, algorithm, verifyWith)).toEqual({
        iat: 1700000000,
        exp: 1700000300,
        jti: "evt_1",
      });
    }
  });

  test("carries every claim, and extra claims replace none", async () => {
    const extra_claims = { iat: 1, exp: 2, jti: "x", iss: "x", aud: "x", sub: "x", roles: ["a"], tenant: { id: 7 } };
    const named = { issuer: "tierhook", audience: "audit", subject: "nas", ttl_seconds: 60 };
    const { request } = await sendWith(
      { mode: "jwt", algorithm: "HS256", key: "k", ...named, extra_claims },
      { now: 5000 },
    );
    expect(verifiedClaims(request, "HS256", "k")).toEqual({
      ...{ iat: 5, exp: 65, jti: "evt_1", iss: "tierhook", aud: "audit", sub: "nas" },
      ...{ roles: ["a"], tenant: { id: 7 } },
    });
  });

  test("each attempt has a new token with the same jti, under the key that is in the file then", async () => {
    const receiver = await startReceiver();
    const send = startSender();
    const key_file = join(tempDir(), "key");
    const target = targetOf(receiver.url, { auth: { mode: "jwt", algorithm: "HS256", key_file } });
    for (const [attempt, key] of [Buffer.from("first"), Buffer.from([0xff, 0, 0x80])].entries()) {
      writeFileSync(key_file, key);
      await send(target, { now: attempt * 1000 });
      expect(verifiedClaims(receiver.requests[attempt], "HS256", key)).toMatchObject({ iat: attempt, jti: "evt_1" });
    }
  });

  test.each([
    ["RS256", "not a key", "key_invalid"],
    ["RS256", rsa.publicKey.export({ type: "spki", format: "pem" }), "key_invalid"],
    ["RS256", ec.pem(), "key_wrong_type"],
    ["RS256", newKey("rsa", { modulusLength: 1024 }).pem(), "key_wrong_type"],
    ["ES256", rsa.pem(), "key_wrong_type"],
    ["ES256", newKey("ec", { namedCurve: "P-384" }).pem(), "key_wrong_type"],
  ])("%s with unusable key %# sends nothing", async (algorithm, key, code) => {
    vi.stubEnv("HOOK_KEY", key);
    await expectNothingSent({ mode: "jwt", algorithm, key_env: "HOOK_KEY" }, code);
  });

  test.each([
    ["missing", () => {}],
    ["empty", (path) => writeFileSync(path, "\n")],
    ["huge", (path) => writeFileSync(path, Buffer.alloc(100_000, "k"))],
    ["a directory", (path) => mkdirSync(path)],
    ["a pipe", (path) => execFileSync("mkfifo", [path])],
  ])("a key file that is %s sends nothing", async (_what, make) => {
    const key_file = join(tempDir(), "key");
    make(key_file);
    await expectNothingSent({ mode: "jwt", algorithm: "HS256", key_file }, "key_file_unreadable");
  });

  test("a key file stops working once it is a link into the data directory", async () => {
    const dir = tempDir();
    mkdirSync(join(dir, "data"));
    symlinkSync(join(dir, "data"), join(dir, "alias"));
    writeFileSync(join(dir, "data/secret.key"), "own");
    const auth = { mode: "jwt", algorithm: "HS256", key_file: join(dir, "data.key") };
    const env = { TIERHOOK_DATA_DIR: join(dir, "alias") };
    writeFileSync(auth.key_file, "k");
    expect((await sendWith(auth, {}, env)).result.status).toBe(200);

    rmSync(auth.key_file);
    symlinkSync(join(dir, "data/secret.key"), auth.key_file);
    await expectNothingSent(auth, "key_file_forbidden", env);
  });
});

test("missingSecrets names what cannot be read, until it can", async () => {
  const key_file = join(tempDir(), "key");
  const target = targetOf("https://nas", {
    auth: { mode: "jwt", algorithm: "HS256", key_file },
    signature: { secret_env: "HOOK_SECRET" },
    client_cert: { cert: "pem", key_env: "HOOK_KEY" },
  });
  expect(await missingSecrets(target, readSettings({}))).toEqual(["HOOK_SECRET", "HOOK_KEY", key_file]);
  writeFileSync(key_file, "k");
  vi.stubEnv("HOOK_KEY", "k");
  expect(await missingSecrets(target, readSettings({}))).toEqual(["HOOK_SECRET"]);
});

test("what was read from a variable or a key file is kept out of the log", async () => {
  const key_file = join(tempDir(), "key");
  writeFileSync(key_file, "from-a-file\n");
  vi.stubEnv("HOOK_SECRET", "from-a-variable\n");
  await sendWith({ mode: "jwt", algorithm: "HS256", key_file });
  await sendWith({ mode: "bearer", token_env: "HOOK_SECRET" });
  const write = vi.fn();
  createLogger("info", "test", { write }).info("from-a-file, from-a-variable");
  expect(JSON.parse(write.mock.lastCall[0]).msg).toBe("[secret], [secret]");
});
