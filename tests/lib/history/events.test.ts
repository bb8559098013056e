import { expect, test } from "vitest";
import { memberTexts } from "@/lib/events/json-text";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { addToken } from "@/tests/support/access";
import { ago, startOutbox, target } from "@/tests/support/outbox";

test("events are listed newest first with their deliveries, filtered and paged", async () => {
  const app = await startOutbox();
  await app.seed([{}, { lane: "b", state: "delivered" }], { event_id: "one", pair_uid: "p", received_at: ago(500) });
  await app.seed([], { event_id: "two", type: "file.moved" });
  await app.seed([{}], { event_id: "three", account_provider: "gdrive", account_email: "x@example.com" });
  const page = (query) => app.ok("GET", `/api/events?${query}`);
  const ids = async (query) => (await page(query)).items.map(({ event_id }) => event_id);

  const first = await page("limit=2");
  expect(first.items.map(({ event_id }) => event_id)).toEqual(["three", "two"]);
  expect(await page(`limit=2&cursor=${first.next_cursor}`)).toMatchObject({
    items: [{ event_id: "one", deliveries: [{ target_name: "a" }, { target_name: "b", state: "delivered" }] }],
    next_cursor: null,
  });
  expect(await ids("unwanted=true")).toEqual(["two"]);
  expect(await ids("unwanted=false")).toEqual(["three", "one"]);
  expect(await ids("event=file.*")).toEqual(["two"]);
  expect(await ids("event_id=one")).toEqual(["one"]);
  expect(await ids("pair=p")).toEqual(["one"]);
  expect(await ids("account=X@example.com")).toEqual(["three"]);
  expect(await ids("q=t")).toEqual(["three", "two", "one"]);
  expect(await ids("q=tw")).toEqual(["two"]);
  expect(await ids(`until=${ago(100).toISOString()}`)).toEqual(["one"]);
  expect(await ids(`since=${ago(100).toISOString()}`)).toEqual(["three", "two"]);
});

test("an event says why targets passed it over; its data is exact, and not for viewers", async () => {
  const app = await startOutbox();
  const explanation = { passed_over: [{ name: "b", reason: "disabled at global" }], notes: ["A note."] };
  await app.insert("routings", { id: "r", explanation: JSON.stringify(explanation) });
  const data = String.raw`{"z":9007199254740993,"a":"\u0000\ud83d","path":"/private/file"}`;
  await app.seed([{}], { event_id: "a:b.c", routing_id: "r", data, scope: '{"local_path":"/private"}' });
  const as = async (role) => app.call("GET", "/api/events/a%3Ab.c", undefined, { token: await addToken(app, role) });
  const operator = await as("operator");
  expect(operator.body).toMatchObject({
    ...explanation,
    source: {},
    scope: { local_path: "/private" },
    data: { path: "/private/file" },
    deliveries: [{ state: "pending" }],
  });
  expect(memberTexts(operator.text).data).toBe(data);
  const viewer = await as("viewer");
  expect(viewer.body).toMatchObject({ ...explanation, source: null, scope: null, data: null });
  expect(viewer.text).not.toContain("private");
});

test("what a producer wrote is read back to the letter, also where it looks like the answer around it", async () => {
  const app = await startOutbox();
  const source = '{ "app": "}\\",\\"data\\":1" }';
  const data = '{\n  "2": 1.0, "1": 1e400, "data": {"scope": null}, "data": []\n}';
  await app.ok("POST", "/api/events", `{"event":"odd","event_id":"odd","source":${source},"data":${data}}`);
  expect(memberTexts((await app.call("GET", "/api/events/odd")).text)).toMatchObject({ source, scope: "{}", data });
});

test("an event accounts for the targets of other pairs, and for those added later", async () => {
  const app = await startOutbox([target("a")]);
  await app.ok("POST", "/api/pairs", { uid: "u1", label: "Photos", local_path: "/photos" });
  await app.ok("PUT", "/api/pairs/u1/webhooks", { targets: [target("album", { define: true })] });
  await app.ok("POST", "/api/events", { event: "sync.completed", event_id: "one", scope: { pair_id: "u2" } });
  await app.ok("PUT", "/api/webhooks", { targets: [target("a"), target("late")] });
  expect((await app.ok("GET", "/api/events/one")).passed_over).toEqual([
    { name: "album", reason: "it only gets the events of Photos" },
    { name: "late", reason: "it was added after this event came in" },
  ]);
});

test("an event names the targets that passed it over as they are called now, each once", async () => {
  const app = await startOutbox([target("a", { events: ["file.*"] }), target("b", { when: "data.size > 5" })]);
  const rename = async (from, name) => app.ok("POST", `/api/targets/${await app.laneId(from)}/rename`, { name });
  const reasons = async (id) =>
    Object.fromEntries(
      (await app.ok("GET", `/api/events/${id}`)).passed_over.map(({ name, reason }) => [name, reason]),
    );
  await app.ok("POST", "/api/events", { event: "sync.completed", event_id: "before" });
  const { a, b } = await reasons("before");
  await rename("a", "first");
  await rename("first", "files");
  await rename("b", "a");
  await app.ok("POST", "/api/events", { event: "sync.completed", event_id: "after" });
  for (const id of ["before", "after"]) expect(await reasons(id)).toEqual({ files: a, a: b });
});

test("a name that has an event at one URL and wants it at another comes with its scope", async () => {
  const app = await startOutbox([target("a")]);
  await app.ok("POST", "/api/pairs", { uid: "u1", label: "Photos", local_path: "/photos" });
  await app.seed([{ state: "delivered" }], { pair_uid: "u1" });
  await app.ok("PUT", "/api/pairs/u1/webhooks", { targets: [{ name: "a", url: "http://127.0.0.1:9/own" }] });
  expect(await app.ok("GET", "/api/events/e1")).toMatchObject({
    deliveries: [{ target_name: "a", target_scope_label: null }],
    missed_by: [{ name: "a", scope_label: "Photos" }],
  });
});

test("a level finds the events whose detail has that level, in lists, counts and backfills", async () => {
  const app = await startOutbox();
  const samples = [
    "{}",
    '{"errors":2}',
    '{"files":{"errors":2}}',
    `{"x":"${"x".repeat(40_000)}","errors":["\\u0000"]}`,
  ];
  const events = [
    ...samples.map((data) => ({ type: "sync.completed", data })),
    ...["sync.completed", "sync.failed", "deletion.blocked", "file.moved", "backup.done", "backup.failed"].flatMap(
      (type) => [null, "quiet", "good", "urgent"].map((level) => ({ type, level })),
    ),
  ];
  const levels = new Map();
  for (const [index, event] of events.entries()) {
    await app.seed([{ state: "dead_letter" }], event);
    levels.set(`e${index + 1}`, (await app.ok("GET", `/api/events/e${index + 1}`)).level);
  }
  for (const level of [...EVENT_LEVELS, "problem,urgent"]) {
    const expected = [...levels.keys()].filter((id) => level.includes(levels.get(id))).reverse();
    expect(expected).not.toEqual([]);
    for (const list of ["events", "deliveries"]) {
      const found = [];
      for (let cursor = ""; cursor !== null; ) {
        const page = await app.ok("GET", `/api/${list}?level=${level}&limit=6${cursor && `&cursor=${cursor}`}`);
        found.push(...page.items.map(({ event_id }) => event_id));
        cursor = page.next_cursor;
      }
      expect(found, `${list} at ${level}`).toEqual(expected);
    }
    for (const path of ["/api/deliveries/replay", `/api/targets/${await app.laneId("b")}/backfill`])
      expect((await app.ok("POST", path, { filter: { level }, dry_run: true })).matched).toBe(expected.length);
  }
  expect((await app.ok("GET", "/api/events?level=problem&q=finished:+2+errors")).items).toMatchObject([
    { event_id: "e2" },
  ]);
  expect((await app.call("GET", "/api/events?level=error")).body.detail).toContain("Expected one of quiet, info");
});

test("an event names the problem that it reported or ended", async () => {
  const app = await startOutbox();
  const post = (event, event_id) => app.ok("POST", "/api/events", { event, event_id, scope: { pair_id: "docs" } });
  const problemsOf = async (id) => (await app.ok("GET", `/api/events/${id}`)).problems;
  await post("file.moved", "moved");
  await post("sync.failed", "failed");
  const [{ id }] = (await app.ok("GET", "/api/problems")).items;
  expect([await problemsOf("moved"), await problemsOf("failed")]).toEqual([[], [{ id, state: "open" }]]);
  await post("sync.completed", "completed");
  for (const event of ["failed", "completed"]) expect(await problemsOf(event)).toEqual([{ id, state: "closed" }]);
});
