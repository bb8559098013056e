import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { lanesOf } from "@/lib/config/lanes";
import { resolveScope } from "@/lib/config/resolve";
import { routeEvent } from "@/lib/config/route-event";
import { covers, wants } from "@/lib/events/patterns";
import { ACCOUNT, configurationOf, target, URL, WORK } from "../../support/levels";

const levels = (global, account = {}, pair = {}) => configurationOf({ global, [ACCOUNT]: account, "pair:a": pair });
const resolved = (...blocks) => resolveScope(levels(...blocks), "pair:a");
const entry = (fields) => ({ targets: [{ name: "bus", ...fields }] });
const bus = (global, account = {}, pair = {}) =>
  resolved({ targets: [target(global)] }, entry(account), entry(pair)).targets[0];

test("levels merge targets by name, new ones come last, and each field says where it came from", () => {
  const { targets } = resolved(
    { targets: [target({ timeout_seconds: 3 }), target({ name: "second" })] },
    { targets: [target({ name: "third", define: true }), { name: "bus", max_files_per_event: 0 }] },
    entry({ verify_tls: false }),
  );
  expect(targets.map(({ target_key }) => target_key)).toEqual(["global|bus", "global|second", `${ACCOUNT}|third`]);
  expect(targets[0]).toMatchObject({
    timeout_seconds: 3,
    max_files_per_event: 0,
    verify_tls: false,
    max_attempts: 12,
    sources: { url: "global", max_files_per_event: ACCOUNT, verify_tls: "pair:a", max_attempts: "default" },
  });
});

test("event operations belong to their own level", () => {
  expect(bus({}, { events_add: ["pair.added"] }).events).toEqual(["sync.failed", "pair.added"]);
  expect(bus({}, { events_add: ["pair.added"] }, { events: ["file.moved"] }).events).toEqual(["file.moved"]);
  expect(bus({ events: ["*"], events_remove: ["file.moved"] }, {}, { events: ["file.*"] })).toMatchObject({
    events: ["file.*"],
    events_excluded: [],
  });
  expect(bus({ events: ["file.moved"], events_add: ["pair.added"], events_remove: ["pair.added"] }).events).toEqual([
    "file.moved",
  ]);
});

test("removing from a wildcard excludes, and a lower level adds back", () => {
  const narrowed = bus({ events: ["*"] }, { events_remove: ["file.*"] }, { events_add: ["file.moved"] });
  expect(narrowed).toMatchObject({ events: ["*", "file.moved"], events_excluded: ["file.*"] });
  expect(["file.moved", "file.deleted", "a.b.c"].map((type) => wants(narrowed, type))).toEqual([true, false, true]);
});

test("a prefix matches at any depth, on whole words, and * leaves out Tierhook's own events", () => {
  expect(["a.b.c.d", "a.b.c", "a.b", "a.bc.d"].map((type) => covers("a.b.*", type))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(["*", "tierhook.*"].map((pattern) => covers(pattern, "tierhook.target.down"))).toEqual([false, true]);
});

test("headers merge in any letter case, and credentials are replaced whole", () => {
  const merged = bus(
    { headers: { "X-A": "1", "X-B": "2", "X-C": "3" }, auth: { mode: "basic", username: "u", password: "p" } },
    { headers: { "x-a": "new" }, headers_remove: ["x-b", "x-c"] },
    { headers: { "X-C": "back" }, auth: { mode: "bearer", token: "t" } },
  );
  expect(merged.headers).toEqual({ "x-a": "new", "X-C": "back" });
  expect(merged.auth).toEqual({ mode: "bearer", token: "t" });
});

test("the lowest defaults fill in, a target's own value beats them, and that earns a warning", () => {
  const { targets, warnings } = resolved(
    { defaults: { max_attempts: 2, timeout_seconds: 9 }, targets: [target({ include_paths: true })] },
    { defaults: { max_attempts: 3 } },
    { defaults: { include_paths: false } },
  );
  expect(targets[0]).toMatchObject({ max_attempts: 3, timeout_seconds: 9, include_paths: true });
  expect(targets[0].sources).toMatchObject({ max_attempts: ACCOUNT, timeout_seconds: "global" });
  expect(warnings).toEqual(['defaults.include_paths at pair:a does not apply to "bus", which sets it at global.']);
});

test("a block's switch inherits downward, and a pair may switch itself back on", () => {
  const configuration = levels({ targets: [target({ enabled: true })] }, { enabled: false }, { enabled: true });
  expect(resolveScope(configuration, "pair:b").dropped).toEqual([{ name: "bus", reason: `disabled at ${ACCOUNT}` }]);
  expect(resolveScope(configuration, "pair:a").targets).toHaveLength(1);
  expect(resolved({ targets: [target()] }, {}, { defaults: { enabled: false } }).dropped).toEqual([
    { name: "bus", reason: "disabled at pair:a" },
  ]);
});

test("what cannot fire is dropped with its reason", () => {
  const global = { targets: [{ name: "no-url" }, target({ events: [] })] };
  const pair = { targets: [{ name: "stray" }, { name: "bus", define: true }, { name: "bus" }] };
  expect(resolved(global, {}, pair).dropped.map(({ reason }) => reason)).toEqual([
    "no level sets a url",
    "it has no events",
    "no level above pair:a has it",
    "defined at global and again at pair:a",
    "listed twice at pair:a",
  ]);
});

test("a lane belongs to the lowest level that set the url, and ignores defaults below it", () => {
  const configuration = configurationOf({
    global: { defaults: { concurrency: 2 }, targets: [target(), target({ name: "off", enabled: false })] },
    [ACCOUNT]: { defaults: { concurrency: 8 } },
    "pair:a": entry({ url: `${URL}/a`, ordered: true }),
  });
  const lanes = [...lanesOf(configuration)].map(([key, { target: settings, uses }]) => [
    key,
    settings.concurrency,
    settings.ordered,
    uses.map((use) => `${use.scope} ${use.target.concurrency}`),
  ]);
  expect(lanes).toEqual([
    ["global|bus", 2, false, ["global 2", `${ACCOUNT} 2`, "pair:b 2"]],
    ["global|off", 2, false, []],
    ["pair:a|bus", 8, true, ["pair:a 8"]],
  ]);
});

describe("a pair's account", () => {
  const blocks = { global: { targets: [target()] }, [ACCOUNT]: entry({ max_attempts: 1 }) };
  const under = (pair, accounts) =>
    resolveScope(configurationOf(blocks, { accounts, pairs: [{ uid: "a", ...pair }] }), "pair:a");

  test.each([
    ["is found in any letter case", { account_id: "Work@Example.COM" }, [WORK], 1],
    ["is the only one with that email", { provider: "box" }, [WORK], 1],
    [
      "is not one that ingest discovered",
      { provider: "box" },
      [WORK, { ...WORK, provider: "box", discovered: true }],
      1,
    ],
    ["is the exact one among several", { provider: "box" }, [WORK, { ...WORK, provider: "box" }], 12],
    ["is skipped when there is none", { account_id: "other@example.com" }, [WORK], 12],
  ])("%s", (_name, pair, accounts, attempts) => {
    expect(under(pair, accounts)).toMatchObject({ targets: [{ max_attempts: attempts }], warnings: [] });
  });

  test("is skipped with a warning when several have the email", () => {
    expect(under({ provider: "box" }, [WORK, { ...WORK, provider: "dropbox" }])).toMatchObject({
      targets: [{ max_attempts: 12 }],
      warnings: [expect.stringContaining("Several accounts")],
    });
  });
});

describe("for any blocks", () => {
  const runs = { seed: 20_260_820, numRuns: 400 };
  const types = ["a.x", "a.y", "a.b.x", "c.x", "tierhook.x"];
  const patterns = fc.array(fc.constantFrom(...types, "*", "a.*", "a.b.*", "tierhook.*"), { maxLength: 3 });
  const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys });
  const tuning = { enabled: fc.boolean(), include_paths: fc.boolean(), concurrency: fc.nat(3) };
  const operations = { events: patterns, events_add: patterns, events_remove: patterns };
  const headerName = fc.constantFrom("A", "a", "constructor");
  const fields = {
    name: fc.constantFrom("one", "two", "__proto__"),
    define: fc.boolean(),
    url: fc.constantFrom(URL, `${URL}/2`),
    headers: fc.dictionary(headerName, fc.string()),
    headers_remove: fc.array(headerName),
    ...operations,
    ...tuning,
  };
  const block = some({ enabled: fc.boolean(), defaults: some(tuning), targets: fc.array(some(fields, ["name"])) });

  test("the resolver never throws, changes no block, and accounts for every name", () => {
    const property = fc.property(block, block, block, (...blocks) => {
      const written = JSON.stringify(blocks);
      const { targets, dropped } = resolved(...blocks);
      const names = (items) => new Set(items.map(({ name }) => name));
      expect(names([...targets, ...dropped])).toEqual(names(blocks.flatMap((one) => one.targets ?? [])));
      for (const { target_key } of targets) expect(lanesOf(levels(...blocks)).has(target_key)).toBe(true);
      expect(JSON.stringify(blocks)).toBe(written);
    });
    fc.assert(property, runs);
  });

  test("a pair's block never changes another pair's result", () => {
    const property = fc.property(block, block, block, block, (global, account, a, b) => {
      const shared = { global, [ACCOUNT]: account, "pair:b": b };
      const alone = configurationOf(structuredClone(shared));
      const beside = configurationOf({ ...shared, "pair:a": a });
      resolveScope(beside, "pair:a");
      expect(resolveScope(beside, "pair:b")).toEqual(resolveScope(alone, "pair:b"));
      const subject = { pair: "b", account: WORK };
      expect(routeEvent(beside, "a.x", subject)).toEqual(routeEvent(alone, "a.x", subject));
    });
    fc.assert(property, runs);
  });

  test("patterns choose the same events as applying each operation to a plain set", () => {
    const property = fc.property(some(operations), some(operations), some(operations), (...steps) => {
      const effective = bus({ events: [], ...steps[0] }, steps[1], steps[2]);
      for (const type of types) {
        const named = (list = []) => list.some((pattern) => covers(pattern, type));
        const expected = steps.reduce(
          (had, step) =>
            ((step.events ? named(step.events) : had) || named(step.events_add)) && !named(step.events_remove),
          false,
        );
        expect(effective ? wants(effective, type) : false).toBe(expected);
      }
    });
    fc.assert(property, runs);
  });
});
