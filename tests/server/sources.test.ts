import { gzipSync } from "node:zlib";
import { expect, inject, test, vi } from "vitest";
import { isOfSource } from "@/lib/config/configuration";
import { routeEvent } from "@/lib/config/route-event";
import { currentConfiguration } from "@/lib/routing/current";
import { addToken } from "@/tests/support/access";
import { startApp } from "@/tests/support/app";
import { createDatabase } from "@/tests/support/database";
import { startRunning } from "@/tests/support/running";
import { addSource, storedEvents } from "@/tests/support/sources";

const deliveredTo = async (app) => (await app.deliveries()).map(({ name }) => name);

test("takes JSON digit for digit, and a form, a list or text whatever the label says", async () => {
  const app = await startApp();
  const nas = await addSource(app, "nas");
  const form = { "content-type": "application/x-www-form-urlencoded" };
  const parts = new FormData();
  parts.append("text", "hello");
  parts.append("log", new File(["abc"], "a.log"));
  const cases = [
    ['{"n": 12345678901234567890, "f":1.10}', form, '{"n": 12345678901234567890, "f":1.10}'],
    ["[1.0, 2]", {}, '{"items":[1.0, 2]}'],
    ["disk full", form, '{"text":"disk full"}'],
    ["disk full", { "content-type": "application/json" }, '{"text":"disk full"}'],
    ["title=Disk full&tag=a&tag=b%21", form, '{"title":"Disk full","tag":["a","b!"]}'],
    ["code=1 & then some", form, '{"text":"code=1 & then some"}'],
    ["usage=97% on sda1, C++ build", form, '{"text":"usage=97% on sda1, C++ build"}'],
    ["title=Build+failed&message=in C++ code", form, '{"title":"Build failed","message":"in C++ code"}'],
    [
      Buffer.from("Copie \xe9chou\xe9e \x80", "latin1"),
      { "content-type": "text/plain; charset=ISO-8859-1" },
      '{"text":"Copie échouée €"}',
    ],
    [Buffer.from([0xe4, 0xe1]), { "content-type": 'text/plain; charset="koi8-r"' }, '{"text":"ДА"}'],
    ["{cut short", {}, '{"text":"{cut short"}'],
    [Buffer.from("\ufeffé", "utf16le"), {}, '{"text":"é"}'],
    [gzipSync("packed"), { "content-encoding": "gzip" }, '{"text":"packed"}'],
    [parts, {}, '{"text":"hello","log":{"name":"a.log","size":3}}'],
    [{ called: nas.address }, {}, `{"called":"${app.url}/in/[key]"}`],
    [undefined, {}, "{}"],
  ];
  for (const [body, headers] of cases) expect((await nas.send(body, { headers })).status).toBe(202);
  expect((await storedEvents(app)).map(({ data }) => data)).toEqual(cases.map(([, , data]) => data));
});

test("shows what it has heard, and the newest event as a message to those who may read events", async () => {
  const app = await startApp();
  const [nas, other] = [await addSource(app, "nas"), await addSource(app, "other")];
  expect(nas).toMatchObject({ last_heard_at: null, last_event: null, path: expect.stringMatching(/^\/in\/\w{32}$/) });
  const options = {
    after: "?event=Disk+Full&severity=CRITICAL&url=https://nas.test/",
    headers: { "idempotency-key": "é 1" },
  };
  for (const source of [nas, nas, other]) await source.send("sda is at 97%\nsince noon", options);

  expect((await other.read()).counts.accepted).toBe(1);
  expect(await nas.read()).toMatchObject({
    counts: { accepted: 1, duplicates: 1, refused: 0 },
    last_heard_at: expect.any(String),
    last_event: {
      type: "nas.disk_full",
      message: { title: "nas: sda is at 97%", level: "urgent", link: "https://nas.test/" },
    },
  });
  const seen = await app.ok("GET", "/api/sources/nas", undefined, { token: await addToken(app, "viewer") });
  expect(seen).toMatchObject({ path: null, last_event: { message: null } });
});

test("only a pattern with the source's name reaches its events, also after a rename and a deletion", async () => {
  const app = await startRunning({ all: {} }, { worker: false });
  const ci = await addSource(app, "ci");
  await app.configure({ all: { events: ["*", "*.failed", "c*"] }, asked: { events: ["ci.*"] } });
  await ci.send("x", { after: "?event=failed" });
  expect(await deliveredTo(app)).toEqual(["asked"]);

  expect(await app.ok("PATCH", "/api/sources/ci", { name: "build" })).toMatchObject({
    path: ci.path,
    targets: ["asked"],
  });
  await ci.send("x", { after: "?event=failed" });
  await app.startWorker();
  await app.reaches(["delivered", "delivered"], "asked");

  for (const [name, events] of Object.entries({ alone: ["build.*"], also: ["build.*", "sync.*"] })) {
    await app.ok("POST", "/api/watches", { name, events, every_seconds: 3600 });
  }
  await app.ok("DELETE", `/api/sources/${ci.id}`);
  expect((await app.ok("GET", "/api/watches")).items).toMatchObject([{ name: "also" }]);
  expect((await ci.send("x")).status).toBe(404);
  const configuration = await currentConfiguration(app.ctx);
  for (const { type, seq } of await storedEvents(app)) {
    const { targets } = routeEvent(configuration, type, { pair: null, account: null }, seq);
    expect(targets).toEqual([]);
  }
  // The name is free again, for a producer too.
  expect(isOfSource(configuration, "build.failed")).toBe(false);
  await addSource(app, "build");
  await app.post({ event: "ci.failed" });
  await app.reaches(["delivered"], "all");
});

test("deleting a source warns of each condition and watch that names it, and takes its patterns from the watches", async () => {
  const app = await startRunning({ all: {} }, { worker: false });
  await addSource(app, "ci");
  const events = ["**"];
  await app.configure({
    byType: { events, when: 'level == "urgent" or event == "ci.failed"' },
    byApp: { events, when: "source.app != 'ci'" },
    byList: { events, when: 'level == "urgent"', when_events: ["ci.*"] },
    other: { events, when: 'title contains "ci.failed" or event == "cinema.failed"', when_events: ["sync.*"] },
  });
  for (const [name, events] of Object.entries({ alone: ["ci.*"], also: ["ci.*", "sync.*"], apart: ["sync.*"] })) {
    await app.ok("POST", "/api/watches", { name, events, every_seconds: 3600 });
  }

  const lost = "events of ci, which will not come any more.";
  expect((await app.ok("GET", "/api/sources/ci/deletion")).warnings).toEqual([
    `At global, "byType" has a condition on ${lost}`,
    `At global, "byApp" has a condition on ${lost}`,
    `At global, "byList" has a condition on ${lost}`,
    `The watch "also" waits for ${lost}`,
  ]);
  await app.ok("DELETE", "/api/sources/ci");
  expect((await app.ok("GET", "/api/watches")).items).toMatchObject([
    { name: "also", events: ["sync.*"] },
    { name: "apart", events: ["sync.*"] },
  ]);
});

test("refuses a name that the catalogue, a producer or another source has, and a secret that nothing would check", async () => {
  const app = await startApp();
  await app.ok("POST", "/api/events", { event: "backup.done" });
  await addSource(app, "nas");
  const refusal = async (fields) =>
    (await app.call("POST", "/api/sources", { name: "a", kind: "generic", ...fields })).body.detail;
  for (const name of ["tierhook", "sync", "backup"]) expect(await refusal({ name })).toContain(`type ${name}.`);
  expect(await refusal({ name: "nas" })).toContain("exists already");
  expect(await refusal({ name: "tierhook.x" })).toContain("Write up to 32");
  expect(await refusal({ secret: "hunter22" })).toContain("checks no secret");
  expect(await refusal({ secret_env: "DATABASE_URL" })).toContain("Tierhook's own");
  expect(await refusal({ scope: "pair:none" })).toContain("no pair none");
});

test("puts events under the source's scope, and never under the one that a sender names", async () => {
  const app = await startApp();
  await app.ok("POST", "/api/pairs", { uid: "photos", label: "Photos", account_id: "ann@example.com" });
  const nas = await addSource(app, "nas", "generic", { scope: "pair:photos" });
  await nas.send({ event: "sync.failed", scope: { pair_id: "other" } });
  expect(await storedEvents(app)).toMatchObject([
    { type: "nas.message", pair_uid: "photos", account_email: "ann@example.com" },
  ]);
});

test("an old address works for a day after a rotation, unless it is ended at once", async () => {
  const app = await startApp();
  const nas = await addSource(app, "nas");
  const statuses = (...sources) => Promise.all(sources.map(async ({ path }) => (await nas.send("x", { path })).status));
  const second = await app.ok("POST", "/api/sources/nas/rotate");
  const third = await app.ok("POST", "/api/sources/nas/rotate");
  expect(await statuses(nas, second, third)).toEqual([202, 202, 202]);
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.parse(third.old_path_until));
  expect(await statuses(nas, second, third)).toEqual([404, 404, 202]);
  clock.mockRestore();
  const fourth = await app.ok("POST", "/api/sources/nas/rotate?at_once=true");
  expect(await statuses(second, third, fourth)).toEqual([404, 404, 202]);
  expect(await nas.read()).toMatchObject({
    counts: { refused: 4 },
    refusals: [{ count: 4, detail: expect.stringContaining("has been replaced") }],
  });
});

test("a change made through one web process holds at once in another", async () => {
  const DATABASE_URL = await createDatabase(inject("clusterUrl"));
  const app = await startApp({ DATABASE_URL });
  const other = await startApp({ DATABASE_URL }, app.ctx.keyring);
  await other.ok("GET", "/api/sources");
  const { path } = await addSource(app, "nas");
  expect((await other.call("POST", path, "x")).status).toBe(202);
  await app.ok("PATCH", "/api/sources/nas", { enabled: false });
  expect((await other.call("POST", path, "x")).status).toBe(403);
});

test("records each refusal with its source, and the key is nowhere but in an admin's read", async () => {
  const app = await startApp();
  const nas = await addSource(app, "nas");
  const statuses = [
    await nas.send("x", { path: `${nas.path}0` }),
    await nas.send(undefined, { method: "GET" }),
    await nas.send("[".repeat(63) + "]".repeat(63)),
    await nas.send("x".repeat(8 * 1024 * 1024 + 1)),
  ].map(({ status }) => status);
  expect(statuses).toEqual([404, 405, 422, 413]);
  const { items } = await app.ok("GET", "/api/refusals");
  expect(items.map(({ source }) => source).sort()).toEqual(["nas", "nas", "nas", null]);
  expect(await nas.read()).toMatchObject({ counts: { refused: 3 }, refusals: { length: 3 }, last_heard_at: null });
  expect((await app.ok("GET", "/api/status")).attention).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining("3 requests to the source nas were refused") }),
  );

  const key = nas.path.slice(4);
  await app.ok("POST", "/api/sources/nas/rotate");
  for (const path of ["/api/refusals", "/api/audit", "/api/status", "/metrics", "/api/config"]) {
    expect((await app.call("GET", path)).text).not.toContain(key);
  }
  expect(JSON.stringify(await app.sql("select * from sources"))).not.toContain(key);
});

test("a source's level decides what a message that states none is, and urgent raises all its bad news", async () => {
  const app = await startApp();
  const down = { heartbeat: { status: 0 }, monitor: { id: 1 } };
  const cases = [
    ["generic", undefined, "disk full", "", { level: null, unrated: true }],
    ["generic", undefined, { level: "purple", type: "info" }, "", { level: null, unrated: true }],
    ["generic", undefined, "x", "?level=Notice", { level: "info" }],
    ["generic", "info", "x", "", { level: "info" }],
    ["generic", "info", "x", "?event=backup_failed", { level: "problem" }],
    ["slack", "problem", { text: "x" }, "", { level: "problem" }],
    ["gotify", "urgent", { message: "x" }, "/message", { level: "urgent" }],
    ["generic", "urgent", { level: "high" }, "", { level: "urgent" }],
    ["generic", "urgent", { level: "ok" }, "", { level: "good" }],
    ["uptime_kuma", "urgent", down, "", { level: "urgent" }],
    ["uptime_kuma", "urgent", { ...down, heartbeat: { status: 1 } }, "", { level: "good", ends: "urgent" }],
    ["arr", "urgent", { eventType: "Grab" }, "", { level: null }],
  ];
  for (const [index, [kind, level, body, after]] of cases.entries()) {
    await (await addSource(app, `s${index}`, kind, { level })).send(body, { after });
  }
  const read = ({ level, source }) => ({ level, unrated: JSON.parse(source).unrated, ends: JSON.parse(source).ends });
  expect((await storedEvents(app)).map(read)).toEqual(cases.map((one) => one.at(-1)));
});

test("JSON with no title gets one from its words, and `alert` gives a failure and its end one subject", async () => {
  const app = await startApp();
  const nas = await addSource(app, "nas");
  await nas.send({ alert: "sda", error: { message: "I/O error" } });
  await nas.send({ disk: { name: "sda", isHealthy: true }, errors: [0], more: 1 }, { after: "?alert=sda" });
  await nas.send("", { after: "?alert=sdb&event=scrub.done" });
  const events = await storedEvents(app);
  expect(events.map(({ title }) => title)).toEqual([
    "nas: I/O error",
    "nas: name sda, is healthy true, errors 0",
    "nas: scrub done",
  ]);
  const [first, second, third] = events.map(({ source }) => JSON.parse(source).alert);
  expect([first === second, first === third]).toEqual([true, false]);
});

test("answers each sender's questions and events as its own server would, and only an event is stored", async () => {
  const app = await startApp();
  const [discord, ntfy] = [await addSource(app, "a", "discord"), await addSource(app, "b", "ntfy")];
  const [gotify, cloud] = [
    await addSource(app, "c", "gotify"),
    await addSource(app, "d", "cloudevents", { secret: "open sésame" }),
  ];
  const json = async (answer) => JSON.parse((await answer).text);
  expect(await json(discord.send(undefined, { method: "GET" }))).toMatchObject({ avatar: null });
  expect((await ntfy.send(undefined, { method: "GET", after: "/alerts/json" })).status).toBe(404);
  const handshake = await cloud.send(undefined, { method: "OPTIONS", headers: { "webhook-request-origin": "a.test" } });
  expect([handshake.status, handshake.headers.get("webhook-allowed-origin")]).toEqual([200, "a.test"]);
  expect([await storedEvents(app), (await app.ok("GET", "/api/refusals")).items]).toEqual([[], []]);

  expect(await json(discord.send({ content: "x" }, { after: "?wait=true" }))).toMatchObject({ content: "x" });
  expect(await json(ntfy.send(undefined, { method: "GET", after: "/alerts/publish?m=hi" }))).toMatchObject({
    event: "message",
    topic: "alerts",
    message: "hi",
  });
  expect(await json(gotify.send({ message: "hi", priority: 8 }, { after: "/message?token=x" }))).toMatchObject({
    message: "hi",
    priority: 8,
  });
  const withToken = (token) => cloud.send({ type: "a" }, { after: `?access_token=${token}` });
  expect(await withToken("open+sésame")).toMatchObject({ status: 202, text: "" });
  expect((await withToken("guess")).status).toBe(401);
  expect(await storedEvents(app)).toHaveLength(4);
  const unknown = await ntfy.send("x", { headers: { "content-type": "text/plain; charset=runes" } });
  expect(unknown).toMatchObject({ status: 400, text: expect.stringContaining("charset") });
});
