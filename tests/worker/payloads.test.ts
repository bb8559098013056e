import { expect, test } from "vitest";
import { PEOPLE_FORMATS, pathFor, shownBy } from "@/tests/lib/payload/stand-ins";
import { EXAMPLE_EVENTS } from "@/tests/support/examples";
import { startRunning } from "@/tests/support/running";

const FORMATS = ["envelope", ...PEOPLE_FORMATS, "template"];
const TEMPLATE = '{"text": "{{ message.title }}", "scope": {{ scope }}, "data": {{ data }}}';
const WAIT = { timeout: 15_000 };

async function start(targets) {
  const app = await startRunning({});
  const withUrl = ([name, fields]) => [name, { url: app.receiver.url + pathFor(name), ...fields }];
  const save = (next) => app.configure(Object.fromEntries(Object.entries(next).map(withUrl)));
  await save(targets);
  const rootOf = (path) => path.split(/[/?]/)[1];
  // ntfy names its topic in the body, and the others in the path.
  const sentTo = (name) =>
    app.receiver.requests.filter(
      ({ path, json }) => (path === "/" ? json.topic : rootOf(path)) === rootOf(pathFor(name)),
    );
  const received = async (name, count = 1) => {
    await expect.poll(() => sentTo(name).length, WAIT).toBe(count);
    return sentTo(name);
  };
  return { app, save, post: app.post, received };
}

const inEachFormat = (fields) =>
  Object.fromEntries(
    FORMATS.map((format) => [format, { format, template: TEMPLATE, rate_limit_per_second: 1000, ...fields }]),
  );

test("the daemon's blocked deletion arrives in each format", async () => {
  const { post, received } = await start(inEachFormat({}));
  await post(EXAMPLE_EVENTS[2]);
  const headline = "Deletion blocked in Documents: 4,213 of 5,001 files, 84 %";
  for (const format of PEOPLE_FORMATS) {
    const [{ path, text, headers }] = await received(format);
    expect(headers["content-type"]).toBe("application/json");
    expect(shownBy(format, path, text)).toMatch(new RegExp(`^${headline}\n.*approve it.*landlord`, "s"));
  }
  const { data, scope, source } = JSON.parse(EXAMPLE_EVENTS[2]);
  expect((await received("template"))[0].json).toEqual({ text: headline, scope, data });
  expect((await received("envelope"))[0].json).toMatchObject({ event: "deletion.blocked", source, scope, data });
});

test("no path reaches a target without paths, in any format", async () => {
  const events = ["deletion.blocked", "sync.failed", "file.*"];
  const { post, received } = await start(inEachFormat({ include_paths: false, events }));
  for (const event of EXAMPLE_EVENTS) await post(event);
  for (const format of FORMATS) {
    const all = (await received(format, 3)).map(({ text, headers }) => text + JSON.stringify(headers)).join();
    expect(all).toMatch(/4,?213/);
    expect(all).not.toMatch(/home|Documents|Photos|letters|receipt|abc123/);
  }
});

test("data arrives as it was written, whole or trimmed", async () => {
  const { post, received } = await start({
    whole: { schema_version: 2 },
    trimmed: { max_files_per_event: 1 },
    templated: { max_files_per_event: 1, format: "template", template: "{{ data }}" },
  });
  const odd = '"2":9007199254740993,"1":1.0,"s":"\\u0000\\ud83d","s":"夏"';
  const data = `{${odd},"files":{"uploaded":["\\udc00","b"]}}`;
  const trimmed = `{${odd},"files":{"uploaded":["\\udc00"]},"files_truncated":true}`;
  await post(`{"event":"sync.completed","data":${data}}`);
  expect((await received("whole"))[0].text).toContain(`"data":${data}`);
  expect((await received("trimmed"))[0].text).toContain(`"data":${trimmed}`);
  expect((await received("templated"))[0].text).toBe(trimmed);
});

test("50,000 paths go to three targets, and the one that lost its lists has a note", async () => {
  const targets = { cut: {}, none: { max_files_per_event: 0 }, all: { max_files_per_event: 50_000 } };
  const { app, post, received } = await start(targets);
  const uploaded = Array.from({ length: 50_000 }, (_, index) => `a/folder/with/many/files/${index}.jpg`);
  await post({ event: "sync.completed", data: { uploaded: 50_000, files: { uploaded } } });
  const counts = { uploaded: 50_000, files_truncated: true };
  expect((await received("cut"))[0].json.data).toEqual({ ...counts, files: { uploaded: uploaded.slice(0, 100) } });
  for (const name of ["none", "all"]) expect((await received(name))[0].json.data).toEqual(counts);

  const delivered = async () => (await app.ok("GET", "/api/deliveries?state=delivered")).items;
  await expect.poll(delivered, WAIT).toHaveLength(3);
  for (const { id, target_key } of await delivered()) {
    const { text } = await app.call("GET", `/api/deliveries/${id}`);
    expect(text.includes("file lists were left out")).toBe(target_key === "global|all");
  }
});

test("a condition passes over the events that do not meet it", async () => {
  const { post, received } = await start({ phone: { when: "data.errors > 0" } });
  const events = [0, 2].map((errors) => ({ event: "sync.completed", event_id: `errors-${errors}`, data: { errors } }));
  expect((await post(events)).deliveries).toBe(1);
  expect((await received("phone"))[0].id).toBe("errors-2");
});

test("a template is refused at save with its line; one that fails later is mended and replayed", async () => {
  const templated = (template) => ({ hook: { format: "template", template } });
  const { app, save, post, received } = await start(templated("[{{ data.word | raw }}]"));
  await expect(save(templated("[\n{{ data.word | nope }}]"))).rejects.toThrow(/422.*line 2/);

  await post({ event: "sync.completed", data: { word: "hello" } });
  const dead = async () => (await app.ok("GET", "/api/deliveries?state=dead_letter")).items;
  await expect.poll(dead, WAIT).toMatchObject([{ category: "render_failed" }]);
  await save(templated("[{{ data.word }}]"));
  await app.ok("POST", `/api/deliveries/${(await dead())[0].id}/replay`);
  expect((await received("hook"))[0].json).toEqual(["hello"]);
});

test("an alert passes a condition about another type, under its pair's configured label", async () => {
  const events = ["sync.completed", "deletion.blocked"];
  const app = await startRunning({ phone: { format: "gotify", events, when: "data.errors > 0" } });
  await app.ok("POST", "/api/accounts", { provider: "gdrive", email: "me@example.com" });
  await app.ok("POST", "/api/pairs", {
    uid: "a",
    label: "Taxes",
    account_id: "me@example.com",
    local_path: "/home/me/t",
  });
  const scope = { pair_id: "a", pair_label: "/home/me/t" };
  const answer = await app.ok(
    "POST",
    "/api/events",
    events.map((event) => ({ event, scope })),
  );
  expect(answer.deliveries).toBe(1);
  await expect.poll(() => app.receiver.requests[0]?.json.title, { timeout: 15_000 }).toBe("Deletion blocked in Taxes");
});

test("an event's title, message, level and link arrive in both envelopes, and only the level without paths", async () => {
  const events = ["*"];
  const { app, post, received } = await start({
    one: { events },
    two: { events, schema_version: 2 },
    bare: { events, include_paths: false },
    minimal: { events, payload_form: "minimal" },
    picky: { events, when: 'level == "urgent" and title contains "Door"' },
  });
  const words = { title: "Door \x1e open", message: 'It is "open"\nagain', link: "https://nas.lan/door?a=1" };
  const large = { filler: "x".repeat(20_000) };
  await post([
    { event: "door.shut" },
    { event: "door.open", ...words, level: "CRITICAL" },
    { event: "door.large", ...words, level: "ok", data: large },
  ]);
  const sent = async (name) =>
    Object.fromEntries(
      (await received(name, 3)).map(({ json: { event, type, title, message, level, link } }) => [
        event ?? type,
        { title, message, level, link },
      ]),
    );
  for (const name of ["one", "two"]) {
    expect(await sent(name)).toEqual({
      "door.shut": {},
      "door.open": { ...words, level: "urgent" },
      "door.large": { ...words, level: "good" },
    });
  }
  for (const name of ["bare", "minimal"]) {
    expect(await sent(name)).toEqual({
      "door.shut": {},
      "door.open": { level: "urgent" },
      "door.large": { level: "good" },
    });
  }
  expect((await received("picky"))[0].json.event).toBe("door.open");
  const { items } = await app.ok("GET", "/api/deliveries");
  expect([...new Set(items.filter(({ priority }) => priority).map(({ event }) => event))]).toEqual(["door.open"]);
});
