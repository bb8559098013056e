import fc from "fast-check";
import { expect, test } from "vitest";
import { STATES } from "@/lib/events/delivery";
import { ago, startOutbox, target } from "@/tests/support/outbox";

const TYPES = ["sync.completed", "file.uploaded", "file.deleted"];
const LANES = ["a", "b", "c", "d"];
const START = Date.parse("2026-01-01T00:00:00Z");
const time = (minutes) => new Date(START + minutes * 60_000).toISOString();

async function everyPage(app, filter, limit) {
  const ids = [];
  let cursor = null;
  do {
    const page = await app.ok(
      "GET",
      `/api/deliveries?${new URLSearchParams({ ...filter, limit, ...(cursor && { cursor }) })}`,
    );
    ids.push(...page.items.map(({ id }) => id));
    cursor = page.next_cursor;
  } while (cursor);
  return ids;
}

// With much other history the list walks the events; with little, the lanes.
test.each([0, 2500])("any filter, paged, gives what a plain scan gives (%i other deliveries)", async (others) => {
  const app = await startOutbox([...LANES, "other"].map((name) => target(name)));
  await app.seedFinished(others, { lane: "other", state: "delivered", at: new Date(time(-1000)) });
  const laneIds = await Promise.all(LANES.map(app.laneId));
  const delivery = fc.record({
    lane: fc.constantFrom(...LANES),
    state: fc.constantFrom(...STATES),
    category: fc.constantFrom("gone", "http_500"),
    last_status: fc.constantFrom(410, 500),
  });
  const event = fc.record({
    type: fc.constantFrom(...TYPES),
    pair_uid: fc.constantFrom("p1", "p2", null),
    account_email: fc.constantFrom("x@example.com", "y@example.com"),
    account_provider: fc.constantFrom("gdrive", "dropbox"),
    // Not quite in the order of arrival.
    late: fc.integer({ min: 0, max: 3 }),
    deliveries: fc.array(delivery, { maxLength: 4 }),
  });
  const all = [];
  for (const [index, { deliveries, late, ...columns }] of fc.sample(event, { seed: 1, numRuns: 60 }).entries()) {
    for (const each of deliveries) if (["delivered", "pending"].includes(each.state)) each.category = null;
    const row = { ...columns, event_id: `id-${index}`, received_at: time(index - late) };
    const ids = await app.seed(deliveries, row);
    for (const [slot, id] of ids.entries()) all.unshift({ ...row, ...deliveries[slot], id });
  }

  const holds = {
    target: (row, id) => laneIds[LANES.indexOf(row.lane)] === id,
    state: (row, states) => states.split(",").includes(row.state),
    category: (row, category) => row.category === category,
    cause: (row, cause) => row.category && String(row.last_status) === cause,
    event: (row, pattern) => row.type.startsWith(pattern.replace("*", "")),
    event_id: (row, id) => row.event_id === id,
    pair: (row, uid) => row.pair_uid === uid,
    account: (row, name) => `account:${row.account_provider}:${row.account_email}`.endsWith(name.toLowerCase()),
    since: (row, since) => row.received_at >= since,
    until: (row, until) => row.received_at <= until,
  };
  const sometimes = (values) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, values);
  const filters = fc.record({
    target: sometimes(fc.constantFrom(...laneIds)),
    state: sometimes(fc.subarray([...STATES], { minLength: 1 }).map(String)),
    category: sometimes(fc.constantFrom("gone", "http_500")),
    cause: sometimes(fc.constantFrom("410", "500")),
    event: sometimes(fc.constantFrom(...TYPES, "file.*", "pair.*")),
    event_id: sometimes(sometimes(fc.constantFrom("id-7", "id-20", "none"))),
    pair: sometimes(fc.constantFrom("p1", "p2")),
    account: sometimes(fc.constantFrom("X@example.com", "gdrive:y@example.com", "account:dropbox:x@example.com")),
    since: fc.constantFrom(-10, -10, 20).map(time),
    until: sometimes(fc.constantFrom(30, 45).map(time)),
  });
  await fc.assert(
    fc.asyncProperty(filters, fc.constantFrom(3, 20), async (drawn, limit) => {
      const given = Object.entries(drawn).filter(([, value]) => value);
      const filter = Object.fromEntries(given);
      const expected = all.filter((row) => given.every(([name, value]) => holds[name](row, value)));
      expect(await everyPage(app, filter, limit)).toEqual(expected.map(({ id }) => id));
      const bulk = await app.ok("POST", "/api/deliveries/replay", {
        filter: { ...filter, state: "dead_letter" },
        dry_run: true,
      });
      if (!filter.state) expect(bulk.matched).toBe(expected.filter(({ state }) => state === "dead_letter").length);
    }),
    { seed: 2, numRuns: 50 },
  );
});

test("a search finds an event id or its beginning, a type, a pair's label, an account and a target", async () => {
  const app = await startOutbox([target("a"), target("indexer")]);
  await app.ok("POST", "/api/accounts", { provider: "gdrive", email: "Work@example.com" });
  await app.ok("POST", "/api/pairs", { uid: "u1", label: "Holiday 100%", local_path: "/photos" });
  const [byId] = await app.seed([{}], { event_id: "9f2b-0001" });
  const [byType] = await app.seed([{}], { type: "deletion.blocked" });
  const [byPair, both] = await app.seed([{}, { lane: "indexer", state: "delivered" }], { pair_uid: "u1" });
  const [byAccount] = await app.seed([{}], { account_provider: "gdrive", account_email: "work@example.com" });
  const found = async (q, more = {}) => (await app.list({ q, ...more })).map(({ id }) => id);
  expect(await found("9f2b-0001")).toEqual([byId]);
  expect(await found("9f2b")).toEqual([byId]);
  expect(await found("blocked")).toEqual([byType]);
  expect(await found("HOLIDAY")).toEqual([both, byPair]);
  expect(await found("%", { state: "pending" })).toEqual([byPair]);
  expect(await found("work@")).toEqual([byAccount]);
  expect(await found("index")).toEqual([both]);
  expect(await found("index", { target: await app.laneId("a") })).toEqual([]);
  expect(await found("'; nothing")).toEqual([]);
  expect((await app.list({ pair: "u1" }))[0].pair).toEqual({ uid: "u1", label: "Holiday 100%" });
});

test("a pair with no label goes by its path", async () => {
  const app = await startOutbox();
  await app.ok("POST", "/api/pairs", { uid: "u1", local_path: "/home/me/Documents" });
  await app.seed([{}], { pair_uid: "u1" });
  expect(await app.list({ q: "documents" })).toMatchObject([{ pair: { label: "/home/me/Documents" } }]);
});

test("a filter that cannot be understood is refused by name", async () => {
  const app = await startOutbox();
  const bad = {
    stat: "pending",
    state: "dead",
    target: "a",
    category: "x",
    since: "yesterday",
    pair: "",
    cursor: "x",
    limit: "0",
  };
  for (const [name, value] of Object.entries(bad)) {
    const { status, body } = await app.call("GET", `/api/deliveries?${name}=${value}`);
    expect([status, body.errors[0].path]).toEqual([422, name]);
  }
  await app.seed([{}]);
  expect(await app.list({ since: "0000-01-01", until: "9999-12-31T23:59:59.999999-23:00" })).toHaveLength(1);
});

test("dead letters are grouped by target and cause, each with the filter that lists it", async () => {
  const app = await startOutbox();
  const [first, last] = [ago(500), ago(100)];
  const dead = { state: "dead_letter", category: "network_error", last_status: null };
  await app.seed([
    { ...dead, finished_at: last, error_code: "tls_untrusted" },
    { ...dead, state: "discarded" },
  ]);
  await app.seed([{ ...dead, finished_at: first, error_code: "tls_untrusted" }]);
  const refused = (last_status) => ({ ...dead, category: "http_400", last_status, finished_at: ago(last_status) });
  await app.seed([422, 401, 422, 401, 422].map(refused));
  await app.seed([{ lane: "b", state: "dead_letter", finished_at: ago(200) }]);
  await app.seed([{ state: "dead_letter", category: "stopped", finished_at: ago(300) }]);
  const { items } = await app.ok("GET", "/api/dead-letters");
  expect(items.map(({ target_name, category }) => `${target_name} ${category}`)).toEqual([
    "a network_error",
    "b http_500",
    "a stopped",
    "a http_400",
    "a http_400",
  ]);
  expect(items.slice(3)).toMatchObject([
    { count: 2, last_status: 401 },
    { count: 3, last_status: 422 },
  ]);
  for (const { filter, count } of items) {
    expect(await app.list(filter)).toHaveLength(count);
    expect((await app.ok("POST", "/api/deliveries/discard", { filter, dry_run: true })).matched).toBe(count);
  }
  expect(items[0]).toMatchObject({
    count: 2,
    first_at: first.toISOString(),
    last_at: last.toISOString(),
    explanation: { cause: "The certificate is not trusted.", next_step: "Add your CA to this target." },
  });
  expect((await app.ok("GET", `/api/dead-letters?target=${await app.laneId("b")}`)).items).toHaveLength(1);
});

test.each([150, 2100])("a search finds all %i ids that begin alike, and so does a bulk action", async (count) => {
  const app = await startOutbox();
  await app.seedFinished(count + 5);
  await app.sql("update events set event_id = 'inv-' || seq where seq <= $1", [count]);
  expect(await everyPage(app, { q: "inv-" }, 200)).toHaveLength(count);
  expect((await app.ok("GET", "/api/events?q=inv-&limit=1")).items).toMatchObject([{ event_id: `inv-${count}` }]);
  expect((await app.ok("POST", "/api/deliveries/discard", { filter: { q: "inv-" } })).matched).toBe(count);
});

test("until takes in the whole of a day or a minute", async () => {
  const app = await startOutbox();
  for (const at of ["01T10:00:00", "01T10:00:59.999", "01T10:01:00", "01T23:59:59.999", "02T00:00:00"]) {
    await app.seed([{}], { received_at: `2026-03-${at}Z` });
  }
  const counts = { "2026-03-01": 4, "2026-03-01T10:00Z": 2, "2026-03-01T11:00+01:00": 2, "2026-03-01T10:00:00Z": 1 };
  for (const [until, count] of Object.entries(counts)) {
    expect(await app.list({ until }), until).toHaveLength(count);
    expect((await app.ok("GET", `/api/events?${new URLSearchParams({ until })}`)).items).toHaveLength(count);
  }
});

test("a group counts what the filter matches, and its own filter takes exactly that", async () => {
  const app = await startOutbox();
  const dead = { state: "dead_letter" };
  await app.seed([
    { ...dead, finished_at: ago(500) },
    { ...dead, lane: "b" },
  ]);
  await app.seed([{ ...dead, finished_at: ago(100) }], { type: "file.moved" });
  const [group, ...others] = (await app.ok("GET", "/api/dead-letters?event=file.*")).items;
  expect([group, others]).toMatchObject([{ target_name: "a", count: 1, first_at: group.last_at }, []]);
  expect(await app.list(group.filter)).toMatchObject([{ event: "file.moved", finished_at: group.first_at }]);
});

test("a delivery that no message needed says why, and a replay queues it", async () => {
  const app = await startOutbox();
  const [id] = await app.seed([{ state: "discarded", category: null, last_status: null, error_code: "muted" }]);
  expect(await app.list()).toMatchObject([{ explanation: { cause: "It was muted." } }]);
  expect(await app.ok("POST", `/api/deliveries/${id}/replay`)).toMatchObject({ state: "pending", explanation: null });
});
