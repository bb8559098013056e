import { expect, test } from "vitest";
import { effectiveAt, resolveDraft } from "@/lib/config-edit/blocks";
import { cautionsOf } from "@/lib/config-edit/cautions";
import { conditionProblem } from "@/lib/payload/check-target";
import { conditionHolds } from "@/lib/payload/condition";
import { currentConfiguration } from "@/lib/routing/current";
import { configurationOf, startLevels, target } from "@/tests/support/levels";

const PAIR = "/api/pairs/a/webhooks";
const OTHER = "http://127.0.0.1:9901";
const guarded = { auth: { mode: "bearer", token: "t" }, signature: { secret: "s" }, headers: { "X-Key": "k" } };
const kept = { auth: { mode: "bearer" }, signature: {} };
const said = (...parts) => parts.map((part) => expect.stringContaining(part));

async function start(fields = {}, env = {}) {
  const app = await startLevels(env);
  await app.ok("PUT", "/api/webhooks", { targets: [target(fields)] });
  const tryAt = (path, entry) => app.ok("PUT", `${path}?dry_run=true`, { targets: [{ name: "bus", ...entry }] });
  return { ...app, tryAt, tryGlobal: (changes) => tryAt("/api/webhooks", target(changes)) };
}

test("a credential that would go to another host is a caution, and a test asks first", async () => {
  const app = await start(guarded);
  expect((await app.tryAt(PAIR, { url: OTHER })).cautions).toEqual([
    `"bus" at a will send the authentication, the signature and the header X-Key, given for another host, to ${OTHER}.`,
  ]);
  expect((await app.tryGlobal({ ...kept, url: OTHER })).cautions).toEqual(said("given for another host"));
  expect((await app.tryGlobal({ ...kept, url: "http://127.0.0.1:9900/other" })).cautions).toEqual([]);

  const draft = { name: "bus", url: OTHER, auth: kept.auth };
  const refusal = await app.call("POST", "/api/webhooks/test", { target: draft });
  expect(refusal).toMatchObject({ status: 409, body: { detail: expect.stringContaining(OTHER) } });
  const confirmed = await app.call("POST", "/api/webhooks/test", { target: draft, send_credentials: true });
  expect(confirmed.body.code).toBe("no_worker");
  expect((await resolveDraft(app.ctx, "global", { ...draft, auth: guarded.auth })).url).toBe(OTHER);
  await expect(resolveDraft(app.ctx, "pair:a", { name: "bus", url: OTHER })).rejects.toThrow("the header X-Key");

  await app.ok("PUT", PAIR, { targets: [{ name: "bus", url: OTHER }] });
  expect((await app.tryAt(PAIR, { url: OTHER, timeout_seconds: 3 })).cautions).toEqual([]);
});

test("a kept client secret is not sent to another token server unasked", async () => {
  const auth = { mode: "oauth2", client_id: "me", token_url: "http://127.0.0.1:9900/token" };
  const app = await start({ auth: { ...auth, client_secret: "s" } });
  const draft = target({ auth: { ...auth, token_url: OTHER } });
  await expect(resolveDraft(app.ctx, "global", draft)).rejects.toThrow(OTHER);
});

test("a receiver that would lose its credentials is a caution, and so is a secret that goes", async () => {
  const app = await start(guarded);
  const bare = { auth: { mode: "none" }, fields_remove: ["signature"], headers_remove: ["X-Key"] };
  expect((await app.tryAt(PAIR, { ...bare, url: OTHER })).cautions).toEqual([]);
  await app.ok("PUT", PAIR, { targets: [{ name: "bus", ...bare, url: `${OTHER}?token=abc` }] });
  expect((await app.tryAt(PAIR, bare)).cautions).toEqual(
    said("to http://127.0.0.1:9900 without the authentication and the signature", "stored secret in the URL"),
  );
  expect((await app.tryGlobal({ auth: kept.auth })).cautions).toEqual(
    said("without the signature", 'stored signature.secret of "bus" at global will be removed'),
  );
});

test("an edit after which nobody hears of an alert says so, whichever field does it", async () => {
  const app = await start({ events: ["**"] });
  await app.ok("POST", "/api/sources", { name: "nas", kind: "generic" });
  expect((await app.tryGlobal({ events: ["*"] })).cautions).toEqual([
    "Nobody will be told of a problem from nas and Tierhook itself any more.",
  ]);
  await app.ok("PUT", "/api/pairs/b/webhooks", {
    targets: [target({ name: "own", define: true, events: ["deletion.*"] })],
  });
  await app.ok("PUT", "/api/webhooks", { targets: [target({ events: ["**"], events_remove: ["deletion.*"] })] });
  expect((await app.ok("GET", "/api/scopes/deletion?scope=pair:b")).cautions).toEqual(said("deletion.blocked"));
  await app.ok("PUT", "/api/webhooks", { targets: [target({ events: ["**"] })] });
  for (const entry of [{ min_level: "urgent" }, { when: 'event == "deletion.blocked"' }, { events: ["deletion.*"] }]) {
    expect((await app.tryAt(PAIR, entry)).cautions).toEqual([
      "Nobody will be told of sync.failed and account.auth_failed any more, at a.",
    ]);
  }
});

test("a target that lacks a variable does not hear, in the cautions as in the Resolver", async () => {
  const app = await start({ events: ["deletion.*"] });
  await app.sql(
    `insert into workers (id, host, pid, version, lease_until, variables)
     values (gen_random_uuid(), 'nas', 1, '1', now() + interval '1 hour', '["THERE"]')`,
  );
  const lost = said("Nobody will be told of deletion.blocked any more, at a.");
  expect((await app.tryAt(PAIR, { url_env: "THERE" })).cautions).toEqual([]);
  expect((await app.tryAt(PAIR, { url_env: "ABSENT" })).cautions).toEqual(lost);
  expect((await app.tryAt(PAIR, { auth: { mode: "bearer", token_env: "ABSENT" } })).cautions).toEqual(lost);

  const spare = target({ name: "spare", url: undefined, url_env: "ABSENT", events: ["deletion.*"] });
  await app.ok("PUT", "/api/webhooks", { targets: [target({ events: ["deletion.*"] }), spare] });
  expect((await app.tryAt(PAIR, { enabled: false })).cautions).toEqual(lost);
  await app.ok("PUT", PAIR, { targets: [{ name: "bus", enabled: false }] });
  expect((await app.ok("GET", "/api/webhooks/explain?scope=pair:a&event=deletion.blocked")).event.told).toBe("no");
});

test("a target whose condition names another pair does not hear, in the cautions as in the Resolver", async () => {
  const events = ["deletion.*", "nas.*"];
  const app = await startLevels();
  await app.ok("POST", "/api/sources", { name: "nas", kind: "generic" });
  await app.ok("PATCH", "/api/pairs/a", { label: "Music" });
  await app.ok("PATCH", "/api/pairs/b", { label: "Photos" });
  await app.ok("PUT", "/api/webhooks", { targets: [target({ events })] });
  const save = (when, query = "") => app.ok("PUT", `/api/webhooks${query}`, { targets: [target({ events, when })] });
  for (const when of ['scope.pair_id == "a"', 'scope.pair_label == "Music"']) {
    expect((await save(when, "?dry_run=true")).cautions).toEqual([
      "Nobody will be told of deletion.blocked any more, at Photos.",
      "Nobody will be told of a problem from nas any more.",
    ]);
  }

  await save('scope.pair_label == "Music"');
  const explain = (uid) => app.ok("GET", `/api/webhooks/explain?scope=pair:${uid}&event=deletion.blocked`);
  expect((await explain("a")).event.told).toBe("perhaps");
  expect(await explain("b")).toMatchObject({ event: { told: "no" }, holds: [{ reason: said("never meets here")[0] }] });
  const relabelled = await app.ok("PUT", "/api/config?dry_run=true", '[[sync.pairs]]\nuid = "a"\nlabel = "Songs"');
  expect(relabelled.cautions).toEqual(["Nobody will be told of deletion.blocked any more, at Songs."]);
});

test("among 10,000 pairs, a condition on the pair is judged for each of them in under a second", async () => {
  const app = await startLevels();
  const pairs = Array.from({ length: 10_000 }, (_, index) => ({ uid: `p${index}`, label: `Folder ${index}` }));
  const events = ["deletion.blocked", "sync.failed"];
  const hearing = (when) => configurationOf({ global: { targets: [target({ events, when })] } }, { pairs });
  const before = hearing('scope.pair_label contains "Folder 999" or scope.pair_id == "p12" or scope.pair_id < "p1"');
  const after = hearing('scope.pair_label contains "999" and scope.pair_id != "p9995"');

  const start = process.cpuUsage();
  const cautions = await cautionsOf(app.ctx.db.sql, before, after);
  expect(process.cpuUsage(start).user / 1e6).toBeLessThan(1);
  expect(cautions).toEqual([
    "Nobody will be told of deletion.blocked and sync.failed any more, at Folder 0, Folder 12 and Folder 9995.",
  ]);
});

test("a condition or an age that would end waiting deliveries counts them", async () => {
  const app = await start({ events: ["sync.*"] });
  const event = (data) => ({ event: "sync.completed", scope: { pair_id: "a" }, data });
  await app.ok("POST", "/api/events", [event({ errors: 0 }), event({ errors: 1 }), event({ big: "x".repeat(70_000) })]);
  expect((await app.tryAt(PAIR, { when: "data.errors > 0" })).cautions).toEqual([
    '1 delivery waiting for "bus" will become a dead letter.',
    '1 delivery waiting for "bus" could not be tested, and may not be sent.',
  ]);
  expect((await app.tryAt("/api/pairs/b/webhooks", { when: "data.errors > 0" })).cautions).toEqual([]);
  await app.sql("update waiting_deliveries set aged_from = aged_from - interval '1 hour'");
  expect((await app.tryAt(PAIR, { max_age_seconds: 60 })).cautions[0]).toMatch(/^2 deliveries .* will become/);
});

test("settings that defeat themselves get a warning, once", async () => {
  const app = await start();
  expect((await app.tryGlobal({ max_attempts: 10 })).warnings).toEqual(said("above breaker_threshold, which is 10"));
  expect((await app.tryGlobal({ max_attempts: 11 })).warnings).toEqual([]);
  const conditional = { events: ["**"], when: "data.errors > 0" };
  expect((await app.tryGlobal(conditional)).warnings).toEqual(said("Tierhook's own events"));
  expect((await app.tryGlobal({ ...conditional, when_events: ["**"] })).warnings).toEqual([]);
  await app.ok("PUT", "/api/webhooks", { targets: [target({ max_attempts: 3 })] });
  expect((await app.tryGlobal({ max_attempts: 3, timeout_seconds: 1 })).warnings).toEqual([]);
});

test("an import says what never fires, what it removes, and what it leaves", async () => {
  const app = await start({ enabled: false }, { TIERHOOK_PUBLIC_URL: "http://127.0.0.1:9903" });
  const pair = '[[sync.pairs]]\nuid = "a"\naccount_id = "work@example.com"\n';
  const override = `${pair}webhooks.targets = [{ name = "bus", url = "${OTHER}", events = ["*"] }]`;
  expect((await app.ok("PUT", "/api/config", override)).warnings).toEqual(said("never fires: disabled at global"));
  expect(await app.ok("PUT", "/api/config", pair)).toMatchObject({ changed: false, warnings: said("for a, so what") });
  await app.ok("PUT", "/api/config", `${pair}webhooks = {}`);

  const daemon = (port) =>
    `webhooks.targets = [{ name = "in", url = "http://127.0.0.1:${port}/api/events", events = "*" }]`;
  expect(await app.ok("PUT", "/api/config?dry_run=true", daemon(9902))).toMatchObject({
    cautions: said('removes "bus" at global'),
    warnings: said("come straight back"),
  });
  expect((await app.call("PUT", "/api/config", daemon(9903))).status).toBe(422);
});

test("a mail target that points at Tierhook's own mail port is refused", async () => {
  const app = await start({}, { TIERHOOK_MAIL_PORT: "9925" });
  const mail = (port) => ({
    url: `smtp://localhost:${port}`,
    format: "email",
    email: { from: "a@nas", to: ["b@nas"] },
  });
  await expect(app.tryGlobal(mail(9925))).rejects.toThrow("straight back");
  expect((await app.tryGlobal(mail(9926))).changed).toBe(true);
});

test("a condition sees the label and the words that Tierhook shows", () => {
  const event = { type: "sync.failed", source: "{}", scope: '{"pair_id":"a"}', data: '{"error":"disk full"}' };
  const holds = (when) => conditionHolds({ when }, event, "Music");
  expect(holds('scope.pair_label == "Music" and scope.pair_id == "a"')).toBe(true);
  expect(holds('title == "Sync failed in Music" and message contains "disk full"')).toBe(true);
  expect(holds('scope.pair_label == "Photos" or title contains "finished"')).toBe(false);
});

test.each([
  ['level == "error"', "The levels are"],
  ['"error" != level', "The levels are"],
  ['level >= "problem"', "min_level"],
  ['not scope.account == "a@example.com"', "scope.account.email"],
  ['data contains "failed"', "not a text"],
])("%s is refused", (when, advice) => {
  expect(conditionProblem(when)).toContain(advice);
});

test("a slip gets advice that works", async () => {
  const app = await start();
  const advice = async (fields) => (await app.call("PUT", "/api/webhooks", { targets: [target(fields)] })).body.detail;
  expect(await advice({ events: ["target.down"] })).toContain('"tierhook.target.down"');
  expect(await advice({ timeot: 3 })).toContain('"timeout_seconds"');
  expect(await advice({ max_age_seconds: 400 * 86_400 })).toContain("365 days");
  expect(await advice({ auth: { mode: "bearer", token: "Bearer " } })).toContain("blank");
  await advice({ auth: { mode: "bearer", token: " Bearer abc\n" } });
  expect(effectiveAt(await currentConfiguration(app.ctx), "global", "bus").auth.token).toBe("abc");
});

test("new_events takes what has not come yet with a warning, but no typo", async () => {
  const app = await start();
  const save = (events) =>
    app.call("PUT", "/api/webhooks?dry_run=true&new_events=true", { targets: [target({ events })] });
  expect((await save(["order.*", "target.down"])).body.warnings).toEqual(said("order.*", '"tierhook.target.down"'));
  expect((await save(["sync.faild"])).status).toBe(422);
});

test("the review of a new target has its format and condition", async () => {
  const app = await start();
  const { effects } = await app.tryAt(PAIR, {
    ...target(),
    name: "new",
    define: true,
    format: "ntfy",
    when: "data.errors",
  });
  expect(effects[0].targets[0].fields.map(({ field }) => field).sort()).toEqual(["events", "format", "url", "when"]);
});

test("conditions follow a source's new name and a pair's new label", async () => {
  const app = await startLevels();
  await app.ok("POST", "/api/sources", { name: "cam", kind: "generic" });
  await app.ok("PATCH", "/api/pairs/a", { label: "Music" });
  const when = `event == "cam.message" or scope.pair_label == 'Music' or title contains "cam.jpg"`;
  await app.ok("PUT", "/api/webhooks", { targets: [target({ events: ["cam.*", "sync.*"], when })] });
  await app.ok("PATCH", "/api/sources/cam", { name: "door" });
  await app.ok("PATCH", "/api/pairs/a", { label: 'The "best"' });
  expect((await app.ok("GET", "/api/webhooks")).targets[0].when).toBe(
    `event == "door.message" or scope.pair_label == 'The "best"' or title contains "cam.jpg"`,
  );
});

test("deleting a source says what its waiting deliveries become, and a target's own header is not moved unsaid", async () => {
  const app = await startLevels();
  const { path } = await app.ok("POST", "/api/sources", { name: "cam", kind: "generic" });
  const fields = { events: ["cam.*"], headers: { "X-Api-Key": "secret" } };
  await app.ok("PUT", "/api/webhooks", { targets: [target(fields)] });
  await app.ok("POST", path, { title: "Motion" }, { token: null });
  expect((await app.ok("GET", "/api/sources/cam/deletion")).cautions.join()).toMatch(/1 .*dead letter/);
  const moved = await app.ok("PUT", "/api/webhooks?dry_run=true", {
    targets: [target({ ...fields, url: "http://localhost:9/" })],
  });
  expect(JSON.stringify(moved)).toContain("the header X-Api-Key, given for another host");
});
