import { expect, test } from "vitest";
import { readSettings } from "@/lib/base/settings";
import { faultsOfChange } from "@/lib/config-edit/check";
import { ACCOUNT, ACCOUNT_BLOCK, configurationOf, pathsOf, startLevels, target, URL } from "@/tests/support/levels";

const A = "/api/pairs/a/webhooks";

test("a bad target is refused at its field, with the scope, the name and what to do", async () => {
  const app = await startLevels();
  const jwt = { mode: "jwt", algorithm: "HS256" };
  for (const [fields, path, words] of [
    [{ url: undefined }, "url", "no URL"],
    [{ url: "ftp://127.0.0.1/x" }, "url", "http://"],
    [{ url: 5 }, "url", "Use text"],
    [{ events: [] }, "events", "no events"],
    [{ events_remove: ["sync.*"] }, "events", "no events"],
    [{ events: ["sync.failed", "sync.complete"] }, "events.1", '"sync.completed"'],
    [{ events_add: ["fil.*"] }, "events_add.0", '"file.*"'],
    [{ timeout: 3 }, "timeout", '"timeout_seconds"'],
    [{ max_attempts: 0 }, "max_attempts", "at least 1"],
    [{ max_attempts: 1.5 }, "max_attempts", "whole number"],
    [{ retry_max_seconds: 1e300 }, "retry_max_seconds", "at most"],
    [{ verify_tls: "no" }, "verify_tls", "true or false"],
    [{ format: "teams" }, "format", "slack"],
    [{ batch: { max_events: 1, max_wait_seconds: 1, max_event: 1 } }, "batch.max_event", '"max_events"'],
    [{ auth: { token: "t" } }, "auth.mode", "bearer"],
    [{ auth: { mode: "bearer" } }, "auth.token", "token_env"],
    [{ auth: { mode: "bearer", token: "t", tokn: "t" } }, "auth.tokn", '"token"'],
    [{ auth: { mode: "bearer", token_env: "DATABASE_URL" } }, "auth.token_env", "not allowed"],
    [{ auth: { mode: "custom", value: "v" } }, "auth.header", "required"],
    [{ auth: { mode: "none", token: "t" } }, "auth.token", "The mode none does not use this"],
    [{ auth: jwt }, "auth.key", "key_file"],
    [{ auth: { ...jwt, key_env: "K", key_file: "/k" } }, "auth.key", "only one"],
    [{ auth: { ...jwt, key_env: "K", extra_claims: { a: [null] } } }, "auth.extra_claims", "Use text"],
    [{ signature: {} }, "signature.secret", "secret_env"],
    [{ headers: { Host: "x" } }, "headers.Host", "Host"],
    [{ headers: { "X-Mood": "🙂" } }, "headers.X-Mood", "Latin-1"],
    [{ headers: { "X-A": "1", "x-a": "2" } }, "headers.x-a", "twice"],
    [{ when: "data.errors >" }, "when", ""],
    [{ format: "template" }, "template", "needs a template"],
  ]) {
    const answer = await app.call("PUT", "/api/webhooks", { targets: [target({ name: "fine" }), target(fields)] });
    expect([answer.status, pathsOf(answer)]).toEqual([422, [`targets.1.${path}`]]);
    const [{ message, reason }] = answer.body.errors;
    expect(message).toBe(`At global, target "bus", ${path}: ${reason}`);
    expect(reason).toContain(words);
  }
  expect(await app.ok("GET", "/api/webhooks")).toEqual({});
  expect(await app.sql("select from lanes")).toEqual([]);
});

test("what is not a block at all is a 422", async () => {
  const app = await startLevels();
  const nested = `${"[".repeat(20_000)}${"]".repeat(20_000)}`;
  for (const body of [
    "",
    "null",
    "[]",
    { targets: {} },
    { targets: [null, 3, [], {}] },
    { defaults: [] },
    { targets: [target({ name: "a|b" })] },
    { targets: [target({ name: "a\u0000" })] },
    { targets: [target({ name: "\ud83d" })] },
    { targets: Array(2001).fill({}) },
    '{"__proto__":{"enabled":false}}',
    `{"targets":[{"name":"x","auth":{"mode":"jwt","extra_claims":{"a":${nested}}}}]}`,
  ]) {
    expect((await app.call("PUT", "/api/webhooks", body)).status).toBe(422);
  }
});

test("every error comes at once, whatever its kind", async () => {
  const app = await startLevels({ TIERHOOK_REQUIRE_HTTPS: "true" });
  const answer = await app.call("PUT", A, {
    allow_private_addresses: true,
    defaults: { url: URL },
    targets: [target({ define: true, auth: { mode: "basic" }, events: undefined }), target({ name: "new" })],
  });
  expect(pathsOf(answer).sort()).toEqual([
    "allow_private_addresses",
    "defaults.url",
    "targets.0.auth.password",
    "targets.0.auth.username",
    "targets.0.events",
    "targets.0.url",
    "targets.1.define",
  ]);
});

test("a lower level has to say whether a name is new", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target()] });
  const refusal = async (...targets) => (await app.call("PUT", A, { targets })).body.detail;
  expect(await refusal(target({ define: true }))).toMatch(/defined at global and again at pair:a/);
  expect(await refusal(target({ name: "buss" }))).toMatch(/define = true.*"bus"/);
  expect(await refusal({ name: "bus" }, { name: "bus" })).toMatch(/twice/);
  expect(await refusal({ name: "bus", concurrency: 4 })).toMatch(/concurrency: .*level that sets the url/);
});

test("a disabled target may be incomplete until a level switches it on", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [{ name: "bus", enabled: false }] });
  const incomplete = await app.call("PUT", A, { targets: [{ name: "bus", enabled: true }] });
  expect(pathsOf(incomplete)).toEqual(["targets.0.url", "targets.0.events"]);
  const wrong = await app.call("PUT", A, { targets: [{ name: "bus", url: "nowhere" }] });
  expect(pathsOf(wrong)).toEqual(["targets.0.url"]);
});

test("a fault that defaults cause points at them", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target()] });
  expect(pathsOf(await app.call("PUT", A, { defaults: { ca_cert: "not a PEM" } }))).toEqual(["defaults.ca_cert"]);
  expect(pathsOf(await app.call("PUT", A, { defaults: { format: "template" } }))).toEqual(["defaults"]);
});

test("a change that breaks lower levels lists them, and can take them along", async () => {
  const app = await startLevels();
  const kept = target({ name: "own", define: true });
  await app.ok("PUT", "/api/webhooks", { targets: [target()] });
  await app.ok("PUT", ACCOUNT_BLOCK, { targets: [{ name: "bus", max_attempts: 2 }] });
  await app.ok("PUT", A, { targets: [{ name: "bus", enabled: false }, kept] });

  const refused = await app.call("PUT", "/api/webhooks", {});
  expect(refused.status).toBe(422);
  expect(refused.body.dependants).toMatchObject([
    { scope: ACCOUNT, name: "bus", removable: true },
    { scope: "pair:a", name: "bus", removable: true },
  ]);
  const clash = await app.call("PUT", "/api/webhooks", { targets: [target(), target({ name: "own" })] });
  expect(clash.body.dependants).toMatchObject([{ scope: "pair:a", name: "own" }]);

  await app.ok("PUT", "/api/webhooks?remove_dependants=true", {});
  expect(await app.ok("GET", ACCOUNT_BLOCK)).toEqual({});
  expect(await app.ok("GET", A)).toEqual({ targets: [kept] });
});

test("the egress rules judge new addresses, and never stand in the way of tightening them", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target()] });
  const strict = (fields) => ({ allow_private_addresses: false, targets: [target(fields)] });
  await app.ok("PUT", "/api/webhooks", strict({ max_attempts: 2 }));
  expect(pathsOf(await app.call("PUT", "/api/webhooks", strict({ url: `${URL}/2` })))).toEqual(["targets.0.url"]);
  expect(pathsOf(await app.call("PUT", A, { targets: [{ name: "bus", url: `${URL}/a` }] }))).toEqual(["targets.0.url"]);
});

test("short host names, underscores and IPv6 literals are valid", () => {
  const targets = ["nas", "my_service", "[::1]"].map((host) => target({ name: host, url: `http://${host}:8/x` }));
  expect(faultsOfChange(configurationOf({}), configurationOf({ global: { targets } }), readSettings({}))).toEqual([]);
});

test("a field that has no default is sent to the target", async () => {
  const app = await startLevels();
  expect((await app.call("PUT", "/api/webhooks", { defaults: { url: URL } })).body.errors).toMatchObject([
    { path: "defaults.url", reason: "This has no default. Set it on a target." },
  ]);
});

test("whoever removes an overridden target is told about the override, not how to write one", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target()] });
  await app.ok("PUT", A, { targets: [{ name: "bus", enabled: false }] });
  expect((await app.call("PUT", "/api/webhooks", {})).body.detail).toMatch(
    /^This would break target "bus" at pair:a. It overrides a target that it would no longer inherit. Change it first/,
  );
});
