import { expect, test } from "vitest";
import { addToken } from "@/tests/support/access";
import { startRunning } from "@/tests/support/running";
import { addSource } from "@/tests/support/sources";

const PHONE = { format: "ntfy" };
const report = (alert, members = {}) => ({
  event: "nas.alert",
  level: "problem",
  title: alert,
  source: { alert },
  ...members,
});

async function start(targets = { phone: PHONE }) {
  const app = await startRunning(targets, { worker: false });
  const list = async (query = "", options?) => (await app.ok("GET", `/api/problems${query}`, undefined, options)).items;
  return { ...app, list, titles: async (query?) => (await list(query)).map(({ title }) => title) };
}

test("the open problems come worst and newest first, page by page, and the closed ones by their end", async () => {
  const app = await start();
  await app.post(report("array", { level: "urgent", message: "sda failed", link: "http://nas/disks" }));
  await app.post(["a", "b", "c", "d", "e"].map((name) => report(name)));
  await app.post(report("array", { level: "urgent", message: "sda failed" }));
  await app.post(report("e", { level: "good" }));
  await app.post(report("d", { level: "good" }));

  const walk = async (query) => {
    const titles = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await app.ok("GET", `/api/problems?limit=1&${query}${cursor && `&cursor=${cursor}`}`);
      titles.push(...page.items.map(({ title }) => title));
      cursor = page.next_cursor;
    }
    return titles;
  };
  expect(await walk("")).toEqual(["array", "c", "b", "a"]);
  expect(await walk("state=closed")).toEqual(["d", "e"]);
  expect(await app.titles("?sender=other")).toEqual([]);
  const [array] = await app.list();
  expect(array).toMatchObject({ state: "open", level: "urgent", event: "nas.alert", scope: "global", count: 2 });
  expect((await app.ok("GET", "/api/status")).problems).toEqual({ open: 4, urgent: 1, unacknowledged: 4, noticed: 0 });
  expect(await app.ok("GET", "/metrics")).toMatch(/^tierhook_problems_open 4$/m);

  const [closed] = await app.list("?state=closed");
  const { items: events } = await app.ok("GET", `/api/problems/${closed.id}/events`);
  expect(events.map(({ headline }) => headline.level)).toEqual(["good", "problem"]);
});

test("a viewer gets no word of an event or of a mute's text", async () => {
  const app = await start();
  await app.post(report("MARK", { message: "MARK", link: "http://nas/MARK" }));
  await app.ok("POST", "/api/mutes", { text: "mark", seconds: 60 });
  const token = await addToken(app, "viewer");
  for (const path of ["problems", "problems/overview", "problems/1", "problems/1/events", "mutes"]) {
    expect(JSON.stringify(await app.ok("GET", `/api/${path}`)), path).toMatch(/mark/i);
    expect(JSON.stringify(await app.ok("GET", `/api/${path}`, undefined, { token })), path).not.toMatch(/mark/i);
  }
  expect(JSON.stringify(await app.ok("GET", "/api/audit"))).not.toMatch(/mark/i);
});

test("Health's rows name each of a few, group a sender's many, and set apart what went to no person", async () => {
  const app = await start({ phone: { ...PHONE, events: ["*"], when: "event != 'sync.failed'" }, program: {} });
  const rows = async () => {
    const { for_people, untold } = await app.ok("GET", "/api/problems/overview");
    return [for_people, untold].map(({ items }) => items.map(({ title, others }) => [title, others]));
  };
  const kuma = (name, members?) => report(name, { event: "kuma.down", ...members });
  await app.post([report("array", { level: "urgent" }), report("fan"), kuma("m0"), { event: "sync.failed" }]);
  const untold = [["Sync failed", 0]];
  expect(await rows()).toEqual([["array", "m0", "fan"].map((title) => [title, 0]), untold]);

  await app.post(Array.from({ length: 19 }, (_, n) => kuma(`m${n + 1}`)));
  const [, newest] = await app.list();
  await app.ok("POST", `/api/problems/${newest.id}/acknowledge`);
  const [people] = await rows();
  expect(people).toEqual([
    ["array", 0],
    ["m18", 19],
    ["fan", 0],
  ]);
});

test("a problem says who was told, and which person's target still waits and why", async () => {
  const app = await start({ phone: PHONE, chat: PHONE, mail: { ...PHONE, delay_seconds: 600 }, program: {} });
  await app.ok("PATCH", `/api/targets/${(await app.lane("chat")).id}`, { state: "paused" });
  await app.post(report("array"));
  const waits = async () => (await app.list())[0].waiting.map(({ target, reason }) => `${target} ${reason}`).sort();
  expect(await waits()).toEqual(["chat paused", "mail queued", "phone queued"]);

  await app.startWorker();
  await expect.poll(waits).toEqual(["chat paused", "mail delay"]);
  const [{ told, waiting, opened_at }] = await app.list();
  expect(told).toEqual(["phone"]);
  const { until } = waiting.find(({ target }) => target === "mail");
  expect((Date.parse(until) - Date.parse(opened_at)) / 1000).toBeCloseTo(600, -1);
});

test("an operator acknowledges and closes a problem, but cannot close Tierhook's own", async () => {
  const app = await start();
  await app.post([report("array"), report("own")]);
  await app.sql("update problems set own = true where title = 'own'");
  const [own, array] = await app.list();
  const act = (deed, { id }) => app.call("POST", `/api/problems/${id}/${deed}`);

  const { acknowledged_at } = (await act("acknowledge", array)).body;
  expect(acknowledged_at).not.toBeNull();
  expect((await act("acknowledge", array)).body.acknowledged_at).toBe(acknowledged_at);
  await app.sql("update problems set acknowledged_at = acknowledged_at - interval '25 hours'");
  expect((await act("acknowledge", array)).body.acknowledged_at >= acknowledged_at).toBe(true);

  expect((await act("close", array)).body).toMatchObject({ state: "closed", closed_by: "operator" });
  const refused = [act("close", array), act("acknowledge", array), act("close", own), act("close", { id: 99 })];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([409, 409, 409, 404]);
  expect(await app.titles()).toEqual(["own"]);
});

test("a mute covers what its preview showed, until it is lifted", async () => {
  const app = await start();
  const source = await addSource(app, "srv1");
  await source.send({ title: "Backup failed", level: "problem" });
  await app.post([report("Disk full on srv1:9100"), report("Disk full on srv10")]);
  const muted = async () => (await app.list()).filter(({ muted_until }) => muted_until).map(({ title }) => title);

  const { count, items } = await app.ok("GET", "/api/mutes/matches?text=SRV1");
  expect([count, ...items.map(({ title }) => title)]).toEqual([2, "Disk full on srv1:9100", "Backup failed"]);
  const mute = await app.ok("POST", "/api/mutes", { text: "SRV1", seconds: 7200 });
  expect(await muted()).toEqual(["Disk full on srv1:9100", "Backup failed"]);
  expect((await app.ok("GET", "/api/status")).mutes).toBe(1);

  await app.ok("DELETE", `/api/mutes/${mute.id}`);
  expect([await muted(), (await app.ok("GET", "/api/mutes")).items]).toEqual([[], []]);
  expect((await app.call("DELETE", `/api/mutes/${mute.id}`)).status).toBe(404);

  const narrow = await app.ok("POST", "/api/mutes", { source: "srv1", target: "phone", seconds: 60 });
  expect(narrow).toMatchObject({ source: "srv1", covers: "everything from srv1 to phone" });
  expect(await muted()).toEqual([]);
});

test("a mute that could silence nothing is refused, with the cause", async () => {
  const app = await start({ program: {} });
  for (const [terms, cause] of [
    [{}, "Say what to mute"],
    [{ text: " " }, "text:"],
    [{ text: "a", seconds: 31 * 86_400 }, "30 days at most"],
    [{ problem_id: "7" }, "No open problem"],
    [{ source: "nas" }, "no such source"],
    [{ scope: "pair:none" }, "no such account or pair"],
    [{ target: "none" }, "no such target"],
    [{ target: "program" }, "Only a target for people"],
  ]) {
    const { body } = await app.call("POST", "/api/mutes", { seconds: 60, ...terms });
    expect(body).toMatchObject({ status: 422, detail: expect.stringContaining(cause) });
  }
});
