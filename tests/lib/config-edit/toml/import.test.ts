import { parse, stringify } from "smol-toml";
import { expect, test } from "vitest";
import { resolveScope } from "@/lib/config/resolve";
import { configurationFromToml } from "@/lib/config-edit/toml/import";
import { remember } from "@/lib/ingest/discover";
import { currentConfiguration } from "@/lib/routing/current";
import { startApp } from "@/tests/support/app";
import { EXAMPLE_TOML } from "@/tests/support/examples";
import { ACCOUNT, ACCOUNT_BLOCK, DOCUMENTS, PHOTOS, pathsOf, startLevels, target, URL } from "@/tests/support/levels";

const BUS = `[[webhooks.targets]]\nname = "bus"\nurl = "${URL}"\n`;
const busIn = (lines) => configurationFromToml(BUS + lines).blocks.get("global").targets[0];

test("the daemon's sample file resolves as it should for both pairs", async () => {
  const app = await startApp();
  await app.ok("PUT", "/api/config", EXAMPLE_TOML);
  const ops = { name: "ops-bus", target_key: "global|ops-bus", auth: { mode: "bearer" }, max_attempts: 5 };
  const tenant = { headers: { "X-CDS-Tenant": "work" }, sources: { headers: ACCOUNT } };
  const compliance = { target_key: `${ACCOUNT}|compliance`, auth: { mode: "jwt" } };
  expect(await app.ok("GET", `/api/pairs/${DOCUMENTS}/webhooks/resolved`)).toMatchObject({
    targets: [
      { ...ops, ...tenant, events: ["deletion.blocked"] },
      compliance,
      { target_key: `pair:${DOCUMENTS}|photo-indexer`, auth: { mode: "custom", header: "X-API-Key" } },
    ],
    dropped: [{ name: "home-assistant", reason: `disabled at pair:${DOCUMENTS}` }],
    warnings: [],
  });
  expect(await app.ok("GET", `/api/pairs/${PHOTOS}/webhooks/resolved`)).toMatchObject({
    targets: [
      { ...ops, ...tenant, events: ["sync.completed", "sync.failed", "deletion.blocked"] },
      { target_key: "global|home-assistant", events: ["sync.completed", "conflict.detected"] },
      compliance,
    ],
    dropped: [],
  });
  const { blocks, accounts, pairs } = await currentConfiguration(app.ctx);
  const kept = JSON.stringify([[...blocks], [...accounts], [...pairs], await app.sql("table audit_entries")]);
  expect(kept).not.toMatch(/daemon-password|two_way|display_name/);
});

test("a pair without a uid gets the daemon's, from its fields exactly as written", () => {
  const uidOf = (lines) => [...configurationFromToml(`[[sync.pairs]]\n${lines}`).pairs.keys()][0];
  expect(uidOf('local_path = "/data"')).toBe("87adfa47-32d4-5f25-ae2f-89553725be58");
  expect(uidOf('local_path = "/data"\nuid = ""')).toBe("87adfa47-32d4-5f25-ae2f-89553725be58");
  expect(uidOf('account_id = "Me@example.com"')).not.toBe(uidOf('account_id = "me@example.com"'));
});

test.each([
  ["a byte-order mark", `\uFEFF${EXAMPLE_TOML}`],
  ["CRLF", EXAMPLE_TOML.replaceAll("\n", "\r\n")],
  ["sub-tables for inline ones", stringify(parse(EXAMPLE_TOML))],
  ["an email in another letter case", EXAMPLE_TOML.replace('email = "work@', 'email = "WORK@')],
  ["an account with no provider", EXAMPLE_TOML.replace('provider = "gdrive"\ndisplay', "display")],
  ["an account that has no email yet", `${EXAMPLE_TOML}\n[[accounts]]\nemail = ""`],
  ["a huge number in another section", `${EXAMPLE_TOML}\n[proxy]\nlimit = 9223372036854775807`],
])("%s changes nothing", (_name, text) => {
  const scope = `pair:${DOCUMENTS}`;
  expect(resolveScope(configurationFromToml(text), scope)).toEqual(
    resolveScope(configurationFromToml(EXAMPLE_TOML), scope),
  );
});

test("values count as the daemon reads them", () => {
  const lines = `events = "sync.failed"
    verify_tls = "False"
    include_paths = "no"
    max_attempts = " 5"
    schema_version = "2"
    headers = { X-Count = 5, X-Text = "false" }
    auth = { mode = "bearer", token = 12345, token_env = "NAS", username = "" }
    template = """a\r\nb"""`;
  expect(busIn(lines)).toEqual(
    target({
      verify_tls: false,
      include_paths: false,
      max_attempts: 5,
      schema_version: 2,
      headers: { "X-Count": "5", "X-Text": "false" },
      auth: { mode: "bearer", token: "12345" },
      template: "a\nb",
    }),
  );
  expect(() => busIn('events = "*"\nenabled = "off"')).toThrow(/enabled: Use true or false/);
  expect(() => busIn('events = "*"\nmax_attempts = ""')).toThrow(/max_attempts: Use a number/);
  expect(() => busIn('events = "*"\nheaders = { __proto__ = "x" }')).toThrow(/another name/);
  expect(configurationFromToml("accounts = []\n[sync]\npairs = []").pairs.size).toBe(0);
});

test("a syntax error names its line and quotes nothing", async () => {
  const app = await startApp();
  const answer = await app.call("PUT", "/api/config", '[http]\ntoken = "hunter2"\nbroken = \n');
  expect(answer.body).toMatchObject({ status: 422, detail: expect.stringContaining("line 3") });
  expect(answer.text).not.toContain("hunter2");
});

test("a failed import reports every error at its place in the file, and changes nothing", async () => {
  const app = await startApp();
  const twin = `[[sync.pairs]]\nuid = "${DOCUMENTS}"\nwebhooks = {}\n[[accounts]]\nemail = true`;
  const text = EXAMPLE_TOML.replace("max_attempts", "max_attempt")
    .replace('"conflict.*"', '"conflicts.*"')
    .replace('define = true\nname = "photo', 'name = "photo');
  expect(pathsOf(await app.call("PUT", "/api/config", text + twin))).toEqual([
    "accounts.1.email",
    "sync.pairs.2.webhooks",
    "webhooks.defaults.max_attempt",
    "accounts.0.webhooks.targets.1.events.1",
    "sync.pairs.0.webhooks.targets.2.define",
  ]);
  expect(await app.ok("GET", "/api/scopes")).toMatchObject({ global: { has_block: false }, accounts: [], pairs: [] });
});

test("an import leaves a level without a webhooks table alone, and can be previewed", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target()] });
  for (const uid of ["a", "b"]) await app.ok("PUT", `/api/pairs/${uid}/webhooks`, { enabled: false });
  const text = '[[sync.pairs]]\nuid = "a"\n[sync.pairs.webhooks]\n[[sync.pairs]]\nuid = "b"\n[[sync.pairs]]\nuid = "c"';
  const preview = await app.ok("PUT", "/api/config?dry_run=true", text);
  expect(preview.levels).toMatchObject([
    { scope: "pair:a", change: "changed", fields: [{ field: "enabled", before: false, after: null }] },
    { scope: "pair:c", change: "added" },
  ]);
  expect(await app.ok("PUT", "/api/config", text)).toEqual(preview);
  expect(await app.ok("GET", "/api/scopes")).toMatchObject({
    global: { has_block: true },
    pairs: [{ has_block: false, account_scope: ACCOUNT }, { has_block: true }, { uid: "c" }],
  });
});

test("importing an export changes nothing, and it carries all but the secrets to another installation", async () => {
  const app = await startLevels();
  const subject = { pair: "seen", account: { provider: "box", email: "seen@example.com" } };
  const sightings = [
    { type: "order.created", subject, pair_label: 'Say "hi" 🌊' },
    { type: "noise", subject: { ...subject, pair: "unconfigured" } },
  ];
  await app.ctx.db.transaction((tx) => remember(tx, sightings));
  const claims = { roles: ["a", { deep: 1.5 }], on: false };
  const plain = target({ events: ["order.*"], verify_tls: false, breaker_threshold: 0, headers: { "X.Odd": "" } });
  const auth = { mode: "jwt", algorithm: "HS256", key: "k".repeat(32), extra_claims: claims };
  await app.ok("PUT", "/api/webhooks", { allow_private_addresses: true, defaults: {}, targets: [plain] });
  await app.ok("PUT", ACCOUNT_BLOCK, { targets: [{ name: "bus", auth, signature: { scheme: "standard" } }] });
  await app.ok("PUT", "/api/pairs/seen/webhooks", { enabled: false, targets: [] });

  const text = await app.ok("GET", "/api/config");
  expect(text).toContain("key_set = true");
  expect(text).not.toMatch(/kkkk|whsec_|noise|unconfigured/);
  expect(await app.ok("PUT", "/api/config", text)).toEqual({
    changed: false,
    cautions: [],
    warnings: [],
    levels: [],
    sources: [],
    watches: [],
    effects: [],
    event_types: [],
  });
  expect(resolveScope(configurationFromToml(text), "pair:a").targets).toMatchObject([{ auth: { mode: "jwt" } }]);

  const fresh = await startApp();
  expect(pathsOf(await fresh.call("PUT", "/api/config", text))).toEqual([
    "accounts.0.webhooks.targets.0.auth.key",
    "accounts.0.webhooks.targets.0.signature.secret",
  ]);
  const filled = text.replace("key_set = true", `key = "${auth.key}"`).replace("secret_set = true", "");
  expect(Object.keys((await fresh.ok("PUT", "/api/config", filled)).signing_secrets)).toEqual([`${ACCOUNT}|bus`]);
  expect(await fresh.ok("GET", "/api/config")).toBe(text);
});

test("what an editor or a web page does to a file is understood, or named", () => {
  const name = "Büro";
  const text = EXAMPLE_TOML.replace("ops-bus", name.normalize("NFD")).replaceAll("ops-bus", name);
  expect(resolveScope(configurationFromToml(text), ACCOUNT).targets[0].target_key).toBe(`global|${name}`);
  expect(() => busIn('events =\u00a0"*"')).toThrow(/line 4.*no-break space/);
  expect(() => configurationFromToml(EXAMPLE_TOML.replace('name = "ops-bus"', ""))).toThrow(/target number 1, name/);
});

test("what an earlier auth mode left behind is ignored, as the daemon does", () => {
  const auth = 'auth = { mode = "bearer", token = "t", username = "old", password = "old" }';
  expect(busIn(`events = "*"\n${auth}`).auth).toEqual({ mode: "bearer", token: "t" });
});

test("the effects of a large import are listed up to a limit, and the rest is counted", async () => {
  const app = await startApp();
  const many = (count, make) => Array.from({ length: count }, (_, at) => make(`n${at}`));
  const own = (uid) => ({ uid, webhooks: { targets: [target({ name: `own-${uid}`, define: true })] } });
  const file = stringify({
    webhooks: { targets: many(99, (name) => target({ name })) },
    sync: { pairs: many(50, own) },
  });
  const { levels, effects, effects_left_out } = await app.ok("PUT", "/api/config?dry_run=true", file);
  expect([levels.length, effects.length, effects_left_out]).toEqual([51, 21, 30]);
});
