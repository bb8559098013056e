import { expect, onTestFinished, test, vi } from "vitest";
import { resolveScope } from "@/lib/config/resolve";
import { routeEvent } from "@/lib/config/route-event";
import { routeStored } from "@/lib/config/route-stored";
import { currentConfiguration } from "@/lib/routing/current";
import { configurationOf, pathsOf, startLevels, target, URL } from "@/tests/support/levels";

const phone = (fields = {}) => ({ name: "phone", url: "http://127.0.0.1:9900/alerts", format: "ntfy", ...fields });
const NOWHERE = { pair: null, account: null };
const withSource = (configuration) => ({ ...configuration, sources: new Map([["nas", { name: "nas" }]]) });
const names = (configuration, type, subject = NOWHERE) =>
  routeEvent(configuration, type, subject).targets.map(({ name }) => name);

test("** covers a source's types and Tierhook's own, and * does not", () => {
  const targets = [
    target({ name: "star", events: ["*"] }),
    target({ name: "all", events: ["**"] }),
    target({ name: "most", events: ["**"], events_remove: ["nas.*", "tierhook.disk.*"] }),
  ];
  const configuration = withSource(configurationOf({ global: { targets } }));
  expect(names(configuration, "sync.failed")).toEqual(["star", "all", "most"]);
  expect(names(configuration, "nas.failed")).toEqual(["all"]);
  expect(names(configuration, "tierhook.disk.low")).toEqual(["all"]);
  expect(names(configuration, "tierhook.target.down")).toEqual(["all", "most"]);
});

test.each([
  [{}, {}, ["**"], "problem"],
  [{ events: ["**"] }, {}, ["**"], "problem"],
  [{ min_level: "quiet" }, {}, ["**"], "quiet"],
  [{ events: ["sync.*"] }, {}, ["sync.*"], "quiet"],
  [{ events_add: ["sync.*"] }, {}, ["sync.*"], "quiet"],
  [{}, { events_remove: ["sync.*"] }, ["**"], "problem"],
  [{}, { events: ["sync.*"] }, ["sync.*"], "quiet"],
  [{ format: "envelope", events: ["**"] }, {}, ["**"], "quiet"],
])("a phone with %j, and %j at a pair, has the events %j from the level %s", (own, below, events, min_level) => {
  const blocks = { global: { targets: [phone(own)] }, "pair:a": { targets: [{ name: "phone", ...below }] } };
  expect(resolveScope(configurationOf(blocks), "pair:a").targets).toMatchObject([{ events, min_level }]);
});

test("a person's target needs no events, and a program's does", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [phone()] });
  for (const fields of [{ format: "envelope" }, { ordered: true }, { events: [] }]) {
    expect(pathsOf(await app.call("PUT", "/api/webhooks", { targets: [phone(fields)] }))).toEqual(["targets.0.events"]);
  }
});

test("a block and a deleted level from before ** hear no more than they did", async () => {
  const { ctx, sql, ok } = await startLevels();
  const old = { targets: [target({ events: ["**"], when: "true", when_events: ["**"] }), phone({ enabled: false })] };
  const seal = (scope) => ctx.keyring.seal(JSON.stringify(old), scope);
  await sql("insert into blocks values ('global', $1)", [seal("global")]);
  await sql("insert into deleted_levels (scope, record, sealed, last_event_seq) values ('pair:x', '{}', $1, 1)", [
    seal("pair:x"),
  ]);
  await sql("update installation set config_version = config_version + 1");
  expect((await ok("GET", "/api/webhooks")).targets).toMatchObject([
    { events: ["*"], when_events: ["*"] },
    { events: [] },
  ]);
  expect((await currentConfiguration(ctx)).deleted[0].block.targets[0].events).toEqual(["*"]);

  await ok("PUT", "/api/webhooks", { targets: [target({ events: ["**"] })] });
  expect(await ok("GET", "/api/webhooks")).toEqual({ targets: [target({ events: ["**"] })] });
});

test("a pair's watch is told to the global targets as they are, and to those that the pair defines", () => {
  const own = { define: true, name: "own" };
  const configuration = configurationOf({
    global: { targets: [phone()] },
    "pair:a": { targets: [{ name: "phone", enabled: false }, phone(own)] },
  });
  expect(names(configuration, "tierhook.watch.missed", { pair: "a", account: null })).toEqual(["phone", "own"]);
  expect(names(configuration, "tierhook.watch.missed", { pair: "b", account: null })).toEqual(["phone"]);
  expect(names(configuration, "sync.failed", { pair: "a", account: null })).toEqual(["own"]);
});

test("what a former source sent still goes where it was queued, and is back-filled nowhere else", () => {
  const configuration = {
    ...configurationOf({ global: { targets: [target()] } }),
    formerSources: new Map([["nas", 5]]),
  };
  const delivery = { event_seq: 5, type: "nas.failed", subject: NOWHERE, name: "bus", target_key: "global|bus" };
  expect(routeStored(configuration, delivery).target?.url).toBe(URL);
  expect(routeStored(configuration, { ...delivery, isNew: true }).target).toBeUndefined();
  expect(routeStored(configuration, { ...delivery, event_seq: 6 }).target).toBeUndefined();
});

test("nobody is said to be told who would not be", async () => {
  const app = await startLevels();
  const told = async (fields, query = "event=deletion.blocked") => {
    await app.ok("PUT", "/api/webhooks", { targets: [phone(fields)] });
    const { event, holds } = await app.ok("GET", `/api/webhooks/explain?scope=pair:a&${query}`);
    return [event.told, ...holds.map(({ state }) => state)];
  };
  expect(await told({})).toEqual(["yes"]);
  expect(await told({}, "event=sync.started")).toEqual(["no"]);
  expect(await told({}, "event=my.thing")).toEqual(["perhaps", "conditional"]);
  expect(await told({}, "event=my.thing&level=problem")).toEqual(["yes"]);
  expect(await told({ min_level: "urgent" }, "event=my.thing&level=problem")).toEqual(["no"]);
  expect(await told({ when: 'event == "sync.failed"' })).toEqual(["no", "conditional"]);
  expect(await told({ delay_seconds: 600 })).toEqual(["perhaps", "delayed"]);

  await app.sql("insert into mutes (created_by, until, scope) values ('me', now() + interval '1 hour', 'pair:a')");
  expect(await told({})).toEqual(["perhaps", "muted"]);
  expect(await told({ format: "envelope", events: ["*"] })).toEqual(["yes"]);

  await app.sql(
    `insert into workers (id, host, pid, version, lease_until, missing_secrets)
     values (gen_random_uuid(), 'nas', 1, '1', now() + interval '1 hour', $1)`,
    [JSON.stringify([{ target_key: "global|phone", source: "PUSH_TOKEN" }])],
  );
  expect(await told({ auth: { mode: "bearer", token_env: "PUSH_TOKEN" } })).toEqual(["no", "incomplete"]);
  expect((await app.ok("GET", "/api/webhooks/coverage")).told).toEqual({ no: 2, perhaps: 0, yes: 0 });
});

test("reminders and delays are refused on a program's target, and pass it by in defaults", async () => {
  const app = await startLevels();
  const times = { remind_seconds: 60, delay_seconds: 60 };
  for (const fields of [{}, { format: "template", template: "{}" }]) {
    const answer = await app.call("PUT", "/api/webhooks", { targets: [target({ ...fields, ...times })] });
    expect(pathsOf(answer)).toEqual(["targets.0.remind_seconds", "targets.0.delay_seconds"]);
  }
  await app.ok("PUT", "/api/webhooks", { defaults: times, targets: [target(), phone()] });
  const { targets } = await app.ok("GET", "/api/webhooks/resolved");
  expect(targets.map(({ delay_seconds }) => delay_seconds)).toEqual([undefined, 60]);
});

test("a whole day can be quiet, and a whole week cannot", async () => {
  const app = await startLevels();
  const save = (quiet_hours) => app.call("PUT", "/api/webhooks", { targets: [phone({ quiet_hours })] });
  expect((await save({ from: "00:00", to: "24:00", days: ["sun"] })).status).toBe(200);
  expect(pathsOf(await save({ from: "00:00", to: "24:00" }))).toEqual(["targets.0.quiet_hours.to"]);
  expect(pathsOf(await save({ from: "24:00", to: "07:00" }))).toEqual(["targets.0.quiet_hours.from"]);
});

test("url_env stands for url at any level, and only its origin is ever read", async () => {
  vi.stubEnv("PUSH_URL", "http://127.0.0.1:9901/private-topic\n");
  vi.stubEnv("BAD_URL", "private");
  onTestFinished(() => vi.unstubAllEnvs());
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [phone()] });
  const save = (fields) => app.call("PUT", "/api/pairs/a/webhooks", { targets: [{ name: "phone", ...fields }] });
  expect((await save({ url_env: "PUSH_URL", concurrency: 2 })).status).toBe(200);
  expect(resolveScope(await currentConfiguration(app.ctx), "pair:a").targets).toMatchObject([
    { url: "http://127.0.0.1:9901/private-topic", target_key: "pair:a|phone", concurrency: 2 },
  ]);
  for (const path of ["/api/webhooks/explain?scope=pair:a", "/api/config", "/api/audit", "/api/targets"]) {
    expect(JSON.stringify(await app.ok("GET", path))).not.toContain("private-topic");
  }

  const [effective] = (await app.ok("GET", "/api/webhooks/resolved?scope=pair:a")).targets;
  expect((await app.ok("POST", "/api/previews/request", { target: effective })).message.level).toBe("urgent");

  expect((await save({ url_env: "ONLY_THE_WORKER_HAS_IT" })).status).toBe(200);
  for (const fields of [{ url_env: "BAD_URL" }, { url_env: "PUSH_URL", url: URL }]) {
    expect(new Set(pathsOf(await save(fields)))).toEqual(new Set(["targets.0.url_env"]));
  }
});
