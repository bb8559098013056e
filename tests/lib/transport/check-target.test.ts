import { createPrivateKey } from "node:crypto";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSettings } from "@/lib/base/settings";
import { linkedKeyProblems, targetProblems } from "@/lib/transport/check-target";
import { tempDir } from "@/tests/support/temp-dir";
import { makeCa, newKey, targetOf, WHSEC } from "./support";

const problemsOf = (fields, env = {}) => targetProblems(targetOf("https://nas", fields), readSettings(env));
const jwt = (fields) => ({ auth: { mode: "jwt", algorithm: "ES256", ...fields } });
const lockedKey = createPrivateKey(newKey().pem()).export({
  type: "pkcs8",
  format: "pem",
  cipher: "aes-256-cbc",
  passphrase: "marker",
});

test.each([
  { url: "http://my_service:8080/a/../b?x='" },
  { url: "http://bob:p%40ss@[::1]" },
  { headers: { Authorization: "Token caf\u00e9", "X-Empty": "", "X-CDS-Signature": "free" } },
  { auth: { mode: "basic", username: "\u5bc6", password: "\u{1f600}" } },
  { auth: { mode: "custom", header: "Authorization", value_env: "NOT_SET_HERE" } },
  jwt({ key: newKey().pem("sec1") }),
  jwt({ key_file: "/only/on/the/worker.pem" }),
  { signature: { secret: "\u{1f600}" } },
  { signature: { scheme: "standard" } },
  { signature: { scheme: "standard", secret: WHSEC } },
])("accepts target %#", (fields) => {
  expect(problemsOf(fields)).toEqual([]);
});

test.each([
  [{ url: "nas/marker" }, "url", "http:// or https://"],
  [{ url: "http://nas/marker " }, "url", "%20"],
  [{ url: "http://nas/marker\ud83d" }, "url", "broken character"],
  [{ url: "http://nas:99999/marker" }, "url", "host or port"],
  [{ url: "http:///marker" }, "url", "host or port"],
  [{ url: "http://bob:marker#1@nas" }, "url", "%23"],
  [{ auth: { mode: "oauth2", token_url: "marker", client_id: "a" } }, "auth.token_url", "http://"],
  [{ headers: { "X-Mood": "marker \u{1f600}" } }, "headers.X-Mood", "X-Mood"],
  [{ headers: { "X-A": "marker\r\nX-B: 1" } }, "headers.X-A", "line break"],
  [{ headers: { "X A": "marker" } }, "headers.X A", "not a header name"],
  [{ headers: { "X-A": "1", "x-a": "2" } }, "headers.x-a", "twice"],
  ...["HOST", "Content-Length", "Webhook-Id", "Transfer-Encoding", "Expect"].map((name) => [
    { headers: { [name]: "marker" } },
    `headers.${name}`,
    "Tierhook sets it",
  ]),
  [{ headers: { authorization: "x" }, auth: { mode: "bearer", token: "t" } }, "headers.authorization", "bearer"],
  [{ headers: { Authorization: "x" }, url: "http://a:marker@nas" }, "headers.Authorization", "in the URL"],
  [{ headers: { "x-cds-timestamp": "1" }, signature: { secret: "s" } }, "headers.x-cds-timestamp", "signature"],
  [{ content_type: "text/plain\n" }, "content_type", "line break"],
  [{ auth: { mode: "custom", header: "Host", value: "v" } }, "auth.header", "Host"],
  [{ auth: { mode: "custom", header: "X-Key", value: "marker\u20ac" } }, "auth.value", "Latin-1"],
  [{ auth: { mode: "bearer", token: "marker\n" } }, "auth.token", "line break"],
  [{ auth: { mode: "basic", username: "a:b", password: "p" } }, "auth.username", "colon"],
  [{ auth: { mode: "bearer", token_env: "$marker" } }, "auth.token_env", "name alone"],
  [{ auth: { mode: "basic", username: "a", password_env: "DATABASE_URL" } }, "auth.password_env", "DATABASE_URL"],
  [{ signature: { secret_env: "TIERHOOK_ADMIN_TOKEN" } }, "signature.secret_env", "own variables"],
  [jwt({ key: "marker" }), "auth.key", "PEM"],
  [jwt({ key: lockedKey }), "auth.key", "passphrase"],
  [jwt({ algorithm: "RS256", key: newKey().pem() }), "auth.key", "RSA"],
  [jwt({ key_file: "~/key.pem" }), "auth.key_file", "full path"],
  [jwt({ key_file: "/key\0" }), "auth.key_file", "full path"],
  ...["marker", "whsec_", "whsec_marker!", "whsec_abcde"].map((secret) => [
    { signature: { scheme: "standard", secret } },
    "signature.secret",
    "base64",
  ]),
  [{ signature: { scheme: "standard", header: "X-Sig" } }, "signature.header", "hmac"],
  [{ signature: { secret: "s", header: "X-A", timestamp_header: "x-a" } }, "signature.timestamp_header", "signature"],
  [{ ca_cert: "/etc/marker.pem" }, "ca_cert", "PEM"],
])("refuses target %#, naming the field and quoting no secret", (fields, path, words) => {
  const problems = problemsOf(fields);
  expect(problems).toEqual([{ path, message: expect.stringContaining(words) }]);
  expect(problems[0].message).not.toContain("marker");
});

test("a client certificate must be one, with its own key", () => {
  const ca = makeCa();
  const { cert, key } = ca.issue();
  const pathsOf = (client_cert) => problemsOf({ ca_cert: ca.pem, client_cert }).map(({ path }) => path);
  expect(pathsOf({ cert, key })).toEqual([]);
  expect(pathsOf({ cert: cert + ca.pem, key_env: "HOOK_KEY" })).toEqual([]);
  expect(pathsOf({ cert: key, key: cert })).toEqual(["client_cert.cert", "client_cert.key"]);
  expect(pathsOf({ cert, key: newKey().pem() })).toEqual(["client_cert.key"]);
});

test("a private key pasted with a certificate is refused, since certificates are shown to readers", () => {
  const ca = makeCa();
  const { cert, key } = ca.issue();
  expect(problemsOf({ ca_cert: ca.pem + key, client_cert: { cert: key + cert, key } })).toEqual([
    { path: "ca_cert", message: expect.stringContaining("private key") },
    { path: "client_cert.cert", message: expect.stringContaining("private key") },
  ]);
});

test("a key file may not lead into the data directory", async () => {
  const dir = tempDir();
  mkdirSync(join(dir, "data/inner"), { recursive: true });
  writeFileSync(join(dir, "data/key"), "k");
  symlinkSync(join(dir, "data/key"), join(dir, "file-link"));
  symlinkSync(join(dir, "data/inner"), join(dir, "dir-link"));
  const inside = ["data", "data/key", "data/later", "x/../data/key", "file-link", "dir-link/later", "dir-link/../key"];
  const env = { TIERHOOK_DATA_DIR: join(dir, "data") };
  const [byName, byLink] = [[], []];
  for (const path of [...inside, "data-2/key", "key"]) {
    const fields = jwt({ key_file: `${dir}/${path}` });
    if (problemsOf(fields, env).length) byName.push(path);
    if ((await linkedKeyProblems(targetOf("https://nas", fields), readSettings(env))).length) byLink.push(path);
  }
  expect([byName, byLink]).toEqual([inside.slice(0, 4), inside]);
});
