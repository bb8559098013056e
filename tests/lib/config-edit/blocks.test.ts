import { expect, test } from "vitest";
import { lockConfiguration } from "@/lib/routing/store";
import { ACCOUNT, ACCOUNT_BLOCK, startLevels, target, URL } from "@/tests/support/levels";

const A = "/api/pairs/a/webhooks";

/** Starts the writes while the configuration is locked, so that each has read it before any commits. */
async function race(app, writes) {
  const { answers } = await app.ctx.db.transaction(async (tx) => {
    await lockConfiguration(tx);
    const started = writes.map(([path, block]) => app.call("PUT", path, block));
    const waiting = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
    await expect.poll(() => app.sql(waiting), { timeout: 10_000 }).toHaveLength(writes.length);
    return { answers: started };
  });
  return (await Promise.all(answers)).map(({ status }) => status);
}

test("a block holds what was set and nothing else, false and 0 included", async () => {
  const app = await startLevels();
  const own = target({ define: true, verify_tls: false, max_files_per_event: 0, breaker_threshold: 0 });
  const block = { enabled: false, defaults: { include_paths: false, retry_base_seconds: 0.25 }, targets: [own] };
  expect(await app.ok("PUT", ACCOUNT_BLOCK, block)).toEqual(block);
  expect(await app.ok("GET", ACCOUNT_BLOCK.replace("work", "WORK"))).toEqual(block);
  expect(await app.sql("select target_key from lanes")).toEqual([{ target_key: `${ACCOUNT}|bus` }]);
});

test("an unknown scope is a 404, and a malformed one a 422", async () => {
  const app = await startLevels();
  for (const path of ["/api/pairs/none/webhooks", ACCOUNT_BLOCK.replace("work", "none")]) {
    expect([(await app.call("GET", path)).status, (await app.call("PUT", path, {})).status]).toEqual([404, 404]);
  }
  expect((await app.call("GET", "/api/webhooks/resolved?scope=pair:none")).status).toBe(404);
  expect((await app.call("GET", "/api/webhooks/resolved?scope=folder")).status).toBe(422);
  expect((await app.call("GET", `/api/webhooks/resolved?scope=${ACCOUNT.replace("work", "Work")}`)).status).toBe(200);
});

test("a stale If-Match is a 412 and overwrites nothing", async () => {
  const app = await startLevels();
  const etag = (await app.call("GET", A)).headers.get("etag");
  const put = (block, tag) => app.call("PUT", A, block, { headers: { "if-match": tag } });
  const first = await put({ enabled: false }, etag);
  expect((await put({ enabled: true }, etag)).status).toBe(412);
  expect(await app.ok("GET", A)).toEqual({ enabled: false });
  expect((await put({}, `W/${first.headers.get("etag")}`)).status).toBe(200);
});

test("of two concurrent writes to a block one loses, and writes to other blocks go through", async () => {
  const app = await startLevels();
  const writes = [
    [A, { enabled: true }],
    [A, { enabled: false }],
    [ACCOUNT_BLOCK, { enabled: true }],
  ];
  const statuses = await race(app, writes);
  expect(statuses.toSorted()).toEqual([200, 200, 412]);
  expect(await app.ok("GET", A)).toEqual(writes[statuses.indexOf(200)][1]);
});

test("two concurrent writes that are each valid cannot break each other", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target()] });
  const statuses = await race(app, [
    ["/api/webhooks", {}],
    [A, { targets: [{ name: "bus", max_attempts: 1 }] }],
  ]);
  expect(statuses.toSorted()).toEqual([200, 422]);
});

test("a dry run says which scopes change and how, and stores nothing", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target()] });
  await app.ok("PUT", A, { targets: [{ name: "bus", max_attempts: 1 }] });
  const diff = await app.ok("PUT", `${ACCOUNT_BLOCK}&dry_run=true`, { defaults: { max_attempts: 3 } });
  expect(diff.levels).toMatchObject([
    { scope: ACCOUNT, change: "changed", fields: [{ field: "defaults.max_attempts", before: null, after: 3 }] },
  ]);
  expect(diff.effects).toMatchObject([
    {
      scopes: [{ scope: ACCOUNT }, { scope: "pair:b" }],
      targets: [{ name: "bus", change: "changed", fields: [{ field: "max_attempts", before: 12, after: 3 }] }],
    },
  ]);
  const off = await app.ok("PUT", `${A}?dry_run=true`, { enabled: false });
  expect(off.effects).toMatchObject([{ scopes: [{ scope: "pair:a" }], targets: [{ change: "removed", fields: [] }] }]);
  expect(await app.ok("GET", ACCOUNT_BLOCK)).toEqual({});
});

test("the audit log has both sides of what changed", async () => {
  const app = await startLevels();
  const still = target({ name: "still" });
  await app.ok("PUT", "/api/webhooks", { targets: [still, target()] });
  await app.ok("PUT", "/api/webhooks", { enabled: true, targets: [still, target({ max_attempts: 2 })] });
  const shown = target({ url: "http://127.0.0.1:9900" });
  expect(await app.sql("select action, subject, before, after from audit_entries order by id desc limit 1")).toEqual([
    {
      action: "block.save",
      subject: "global",
      before: { global: { targets: [shown] } },
      after: { global: { enabled: true, targets: [{ ...shown, max_attempts: 2 }] } },
    },
  ]);
});

test("a scope shows what it inherits without its own block, disabled targets too", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target({ enabled: false })] });
  await app.ok("PUT", ACCOUNT_BLOCK, { enabled: true, defaults: { max_attempts: 3 } });
  await app.ok("PUT", A, { defaults: { max_attempts: 1 }, targets: [{ name: "bus", enabled: true, url: `${URL}/a` }] });
  expect(await app.ok("GET", "/api/webhooks/inherited?scope=pair:a")).toMatchObject({
    enabled_source: ACCOUNT,
    defaults: { max_attempts: 3, timeout_seconds: 15 },
    default_sources: { max_attempts: ACCOUNT, timeout_seconds: "default" },
    targets: [{ dropped: "disabled at global", target: { url: URL, max_attempts: 3 } }],
  });
});

test("the explanation has what each level did to each target, and who gets an event", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target(), target({ name: "home" })] });
  await app.ok("PUT", ACCOUNT_BLOCK, { targets: [{ name: "bus", events_add: ["file.*"], headers: { "X-A": "1" } }] });
  const own = target({ name: "own", define: true });
  await app.ok("PUT", A, { defaults: { max_attempts: 1 }, targets: [{ name: "home", enabled: false }, own] });

  const { levels, targets, event } = await app.ok("GET", "/api/webhooks/explain?scope=pair:a&event=file.moved");
  expect(levels.map(({ scope }) => scope)).toEqual(["global", ACCOUNT, "pair:a"]);
  expect(targets.map(({ steps }) => steps.map(({ action }) => action))).toEqual([
    ["defines", "overrides", "overrides"],
    ["defines", "inherits", "disables"],
    ["absent", "absent", "defines"],
  ]);
  expect(targets[0].steps.slice(1).map(({ summary }) => summary)).toEqual([
    "adds file.*; sets headers",
    "defaults give max_attempts",
  ]);
  expect(event).toMatchObject({
    targets: [{ name: "bus" }],
    passed_over: [{ name: "home", reason: "disabled at pair:a" }, { name: "own" }],
  });
});
