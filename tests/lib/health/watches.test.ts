import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { roomOf } from "@/lib/base/room";
import { loadManagedFile } from "@/lib/config-edit/managed";
import { checkWatches } from "@/lib/health/watches/check";
import { messageFor } from "@/lib/payload/messages/message";
import { pruneStep } from "@/lib/queue/prune";
import { noteServing } from "@/lib/queue/watches";
import { currentConfiguration } from "@/lib/routing/current";
import { startApp } from "@/tests/support/app";
import { startRunning } from "@/tests/support/running";
import { tempDir } from "@/tests/support/temp-dir";

const hourly = { name: "sync", events: ["sync.*"], every_seconds: 3600 };

const [HOUR, DAY] = [3600, 86_400];
const [MISSED, RECOVERED] = ["tierhook.watch.missed", "tierhook.watch.recovered"];

/** A server with one watch and no worker: the test lets time pass, and checks in the worker's place. */
async function watching(members = {}) {
  const app = await startApp();
  return inCharge(app, (await app.ok("POST", "/api/watches", { ...hourly, ...members })).id);
}

/** The same for an hourly job. */
async function withJob(members = {}) {
  const app = await startApp();
  const source = await app.ok("POST", "/api/sources", {
    name: "backup",
    kind: "ping",
    every_seconds: HOUR,
    ...members,
  });
  const watched = inCharge(app, source.watch.id);
  return {
    ...watched,
    source,
    ping: (rest = "", body?) => app.ok("POST", source.path + rest, body),
    job: () => watched.check().then(async () => (await app.ok("GET", `/api/sources/${source.id}`)).watch.job),
  };
}

function inCharge(app, id) {
  const path = `/api/watches/${id}`;
  const earlier = (table, seconds, ...columns) =>
    app.sql(`update ${table} set ${columns.map((column) => `${column} = ${column} - interval '${seconds} s'`)}`);
  const check = async () => checkWatches(app.ctx, await currentConfiguration(app.ctx));
  const own = () => app.sql("select * from events where type like 'tierhook.%' order by seq");
  return {
    ...app,
    path,
    check,
    own,
    post: (event, scope?) => app.ok("POST", "/api/events", { event, scope }),
    /** With `down`, nothing ran in that time, or else the clock was set forward by it, or back if it is negative. */
    async pass(seconds, down = false) {
      await earlier("watches", seconds, "counts_from", "last_seen_at", "due_at", "missed_at", "started_at");
      await earlier("events", seconds, "received_at", "occurred_at");
      await earlier("problems", seconds, "opened_at", "last_at", "news_at", "closed_at");
      await earlier("watch_signs", seconds, "received_at");
      await earlier("outages", seconds, "began_at", "ended_at");
      if (down) await earlier("watch_clock", seconds, "checked_at", "serving_at");
    },
    state: () => check().then(async () => (await app.ok("GET", path)).state),
    told: async () => (await own()).map(({ type }) => type),
    async lastTold() {
      const { title, body } = messageFor((await own()).at(-1));
      return `${title}\n${body}`;
    },
    open: () => app.sql("select title, message, level from problems where closed_at is null"),
  };
}

test("a job that never runs is missed after its period and grace, on Health and in the metrics", async () => {
  const app = await watching();
  await app.pass(3900);
  expect(await app.state()).toBe("waiting");
  await app.pass(60);
  expect([await app.state(), await app.state()]).toEqual(["missed", "missed"]);
  const { attention } = await app.ok("GET", "/api/status");
  expect(attention).toContainEqual(
    expect.objectContaining({ kind: "watch_missed", message: "sync has not been heard from." }),
  );
  expect(await app.ok("GET", "/metrics")).toContain('tierhook_watch_missed{watch="sync"} 1');

  await app.post("sync.completed");
  expect([await app.state(), await app.state()]).toEqual(["up", "up"]);
  expect(await app.told()).toEqual(["tierhook.watch.missed", "tierhook.watch.recovered"]);
  const { last_seen_at, due_at } = await app.ok("GET", app.path);
  expect(Date.parse(due_at) - Date.parse(last_seen_at)).toBe(3_600_000);
});

test.each(["pair:photos", "account:gdrive:Ann@example.com"])(
  "only events of its types and of %s count",
  async (scope) => {
    const app = await watching({ scope });
    const own = { pair_id: "photos", account: { provider: "gdrive", email: "ann@example.com" } };
    await app.post("file.uploaded", own);
    await app.post("sync.completed", { pair_id: "other" });
    await app.post("sync.completed");
    expect(await app.state()).toBe("waiting");
    await app.post("sync.completed", own);
    expect(await app.state()).toBe("up");
  },
);

test("after an outage a watch has its grace, and the miss tells of the outage", async () => {
  const app = await watching();
  await app.pass(9000, true);
  expect(await app.state()).toBe("waiting");
  await app.pass(340);
  expect(await app.state()).toBe("waiting");
  await app.pass(20);
  expect(await app.state()).toBe("missed");
  expect(await app.lastTold()).toMatch(/Tierhook itself was out of service from .+ to .+, and may have turned/);
});

test("nightly restarts do not keep a dead weekly job from being told", async () => {
  const app = await watching({ every_seconds: 7 * DAY, grace_seconds: 2 * DAY });
  const states = [];
  for (let night = 0; night < 10; night++) {
    await app.pass(DAY - 60);
    await app.pass(60, true);
    states.push(await app.state());
  }
  expect(states.indexOf("missed")).toBe(9);
});

test("an outage long before the event was due is no excuse", async () => {
  const app = await watching();
  await app.pass(60, true);
  await app.check();
  await app.pass(3901);
  expect(await app.state()).toBe("missed");
  expect(await app.lastTold()).not.toContain("out of service");
});

test.each([
  ["no web process runs", "missed"],
  ["the web process has just come back", "waiting"],
  ["the disk is full", "waiting"],
])("while the workers run and %s, the outage is noticed", async (cause, state) => {
  const app = await watching();
  await noteServing(app.ctx);
  await app.pass(9000);
  await app.sql("update watch_clock set serving_at = serving_at - interval '9000 s'");
  if (cause === "the disk is full") roomOf(app.ctx).takes = "priority";
  if (state === "waiting") await noteServing(app.ctx);
  expect(await app.state()).toBe(state);
  await app.pass(361);
  expect(await app.state()).toBe("missed");
  expect(await app.lastTold()).toContain("out of service");
});

test("an event that is itself overdue when a worker returns brings nothing back", async () => {
  const app = await watching();
  await app.pass(9000);
  await app.check();
  await app.post("sync.completed");
  await app.pass(DAY, true);
  expect(await app.state()).toBe("missed");
  expect(await app.told()).toEqual([MISSED]);
});

test("a clock that goes back makes no wait longer, and none shorter when it is put right", async () => {
  const app = await watching();
  const minutesLeft = async () =>
    Math.round((Date.parse((await app.ok("GET", app.path)).due_at) - Date.now()) / 60_000);
  await app.post("sync.completed");
  await app.pass(600);
  await app.check();
  for (const step of [-DAY, DAY]) {
    await app.pass(step, true);
    expect([await app.state(), await minutesLeft()]).toEqual(["up", 50]);
  }
});

test("a clock that leaps ahead and is put right leaves a wait as it was", async () => {
  const app = await watching();
  const { due_at } = await app.ok("GET", app.path);
  for (const step of [DAY, -DAY]) {
    await app.pass(step, true);
    expect(await app.state()).toBe("waiting");
  }
  expect((await app.ok("GET", app.path)).due_at).toBe(due_at);
});

test("a cron is due at its next time once a clock that was ahead is put right", async () => {
  const app = await watching({ every_seconds: null, cron: "0 0 29 2 *" });
  const { due_at } = await app.ok("GET", app.path);
  await app.pass(-3 * DAY, true);
  await app.check();
  expect((await app.ok("GET", app.path)).due_at).toBe(due_at);
});

test.each([
  ["lengthened", (app) => app.ok("PATCH", app.path, { every_seconds: DAY })],
  ["renamed with its source", (app) => app.ok("PATCH", "/api/sources/backup", { name: "nightly" })],
  ["pointed at other events", (app) => app.ok("PATCH", app.path, { events: ["backup.ok"] })],
])("a missed watch that is %s is still told to be back", async (_how, edit) => {
  const app = await withJob();
  await app.pass(9000);
  await app.check();
  await edit(app);
  await app.ping();
  expect(await app.state()).toBe("up");
  expect([await app.told(), await app.open()]).toEqual([[MISSED, RECOVERED], []]);
});

test("a missed watch's problem ends when it is switched off, and also when it comes back as a job", async () => {
  const app = await watching({ events: ["bakup.*"] });
  const { path } = await app.ok("POST", "/api/sources", { name: "backup", kind: "ping" });
  const openAfter = async (step) => {
    await step;
    await app.check();
    return (await app.open()).length;
  };
  expect(await openAfter(app.pass(9000))).toBe(1);
  expect(await openAfter(app.ok("PATCH", app.path, { enabled: false }))).toBe(0);
  await app.ok("PATCH", app.path, { enabled: true });
  expect(await openAfter(app.pass(9000))).toBe(1);
  await app.ok("PATCH", app.path, { events: ["backup.*"] });
  expect(await openAfter(app.ok("GET", path))).toBe(0);
});

test("a run that had begun is forgotten when its source is no longer a ping", async () => {
  const app = await withJob();
  await app.ping("/start");
  await app.check();
  await app.ok("PATCH", "/api/sources/backup", { kind: "generic" });
  await app.ping("", "hello");
  await app.pass(600);
  expect(await app.state()).toBe("up");
});

test("a watch's events have its level and its scope, and a new level is told", async () => {
  const app = await watching({ scope: "pair:photos" });
  await app.pass(9000);
  await app.check();
  await app.ok("PATCH", app.path, { level: "urgent" });
  await app.check();
  expect(await app.open()).toMatchObject([{ level: "urgent" }]);
  await app.post("sync.completed", { pair_id: "photos" });
  await app.check();
  const scope = '{"pair_id":"photos"}';
  expect(await app.own()).toMatchObject(
    ["problem", "urgent", null].map((level) => ({ level, scope, pair_uid: "photos" })),
  );
  expect(await app.open()).toEqual([]);
});

test("a job goes through its states, and says how long its runs took", async () => {
  const app = await withJob();
  expect(await app.job()).toEqual({ source_id: app.source.id, state: "waiting", started_at: null, run_seconds: [] });
  for (const [seconds, end, state] of [
    [60, "/0", "ok"],
    [180, "/3", "failed"],
  ]) {
    await app.ping("/start");
    await app.ping("/log");
    expect((await app.job()).state).toBe("running");
    await app.pass(seconds);
    await app.ping(end);
    expect((await app.job()).state).toBe(state);
  }
  expect((await app.job()).run_seconds.map((seconds) => Math.floor(seconds / 60))).toEqual([3, 1]);
  expect(await app.told()).toEqual([]);
});

test("a run that does not end within the grace is missed, and only a success brings the job back", async () => {
  const app = await withJob({ level: "urgent" });
  await app.ping("/start");
  await app.pass(361);
  expect((await app.job()).state).toBe("missed");
  expect(await app.lastTold()).toMatch(/^Not finished: backup\nIt started at 20.+ and has not ended\./);
  expect(await app.open()).toMatchObject([{ level: "urgent" }]);
  for (const pings of [["/start"], ["/log"], ["/fail"], ["/0", "/1"]]) {
    for (const rest of pings) await app.ping(rest);
    expect([await app.state(), (await app.open()).length]).toEqual(["missed", 1]);
  }
  await app.ping();
  expect((await app.job()).state).toBe("ok");
  expect([await app.told(), await app.open()]).toEqual([[MISSED, RECOVERED], []]);
});

test("a job that is missed because it failed keeps the failure's words in its one problem", async () => {
  const app = await withJob();
  await app.ping("/2", "No space left");
  const failure = await app.open();
  await app.pass(9000);
  expect([(await app.job()).state, await app.told()]).toEqual(["failed", [MISSED]]);
  expect(await app.lastTold()).toMatch(/^backup failed with exit status 2\nNo space left/);
  expect((await app.open()).map(({ title }) => title)).toEqual([failure[0].title]);
});

test("a job whose only success came long before a worker returned has its problem again", async () => {
  const app = await withJob();
  await app.pass(9000);
  await app.check();
  await app.ping();
  await app.pass(DAY, true);
  expect((await app.job()).state).toBe("missed");
  expect(await app.open()).toMatchObject([{ title: "Gone quiet: backup" }]);
});

test("a source's schedule makes, changes and deletes its watch, and a bad one makes no source", async () => {
  const app = await withJob();
  const patch = async (body) => (await app.ok("PATCH", "/api/sources/backup", body)).watch;
  expect(await patch({ cron: "30 2 * * *" })).toMatchObject({ id: app.source.watch.id, every_seconds: null });
  expect(await patch({ cron: null, every_seconds: null })).toBeNull();
  for (const [members, path] of [
    [{ kind: "ping", cron: "soon" }, "cron"],
    [{ kind: "ping", grace_seconds: 60 }, "every_seconds"],
    [{ kind: "github", every_seconds: 60 }, "every_seconds"],
  ])
    expect((await app.call("POST", "/api/sources", { name: "other", ...members })).body.errors).toMatchObject([
      { path },
    ]);
  expect((await app.ok("GET", "/api/sources")).items).toHaveLength(1);
});

test("a source or a watch that nobody would hear of says so", async () => {
  const app = await withJob();
  const told = async (target) => {
    await app.ok("PUT", "/api/webhooks", { targets: [{ name: "phone", url: "http://127.0.0.1:9/t", ...target }] });
    const source = await app.ok("GET", "/api/sources/backup");
    return [source.told, source.watch.told];
  };
  for (const { warnings } of [app.source, app.source.watch]) expect(warnings[0]).toMatch(/^Nobody would be told/);
  expect(await told({ events: ["*"] })).toEqual(["no", "no"]);
  expect(await told({ events: ["backup.ok", "tierhook.watch.*"] })).toEqual(["no", "yes"]);
  expect(await told({ format: "ntfy", min_level: "urgent" })).toEqual(["no", "no"]);
  expect(await told({ format: "ntfy" })).toEqual(["yes", "yes"]);
});

test("an upgrade tells a missed watch again, and counts the events that no worker had read", async () => {
  const app = await watching();
  await app.ok("POST", "/api/watches", { ...hourly, name: "files", events: ["file.*"] });
  const job = await app.ok("POST", "/api/sources", { name: "job", kind: "ping", every_seconds: DAY });
  await app.ok("GET", `${job.path}/fail`);
  await app.pass(9000);
  await app.post("file.uploaded");
  await app.sql("update watches set missed_at = now() where name = 'sync'; delete from problems");
  await withClient(app.ctx.db.url, (client) =>
    client.query(`
      set search_path = tierhook;
      drop table watch_signs, outages;
      alter table watches drop retell, drop started_at, drop failure_id, drop run_seconds;
      alter table watch_clock drop serving_at, drop set_back_ms, add read_until timestamptz default now(), add resumed_at date;
      ${readFileSync("prisma/migrations/0025_jobs.sql", "utf8")}`),
  );
  await app.check();
  expect(await app.open()).toMatchObject([{ title: "Gone quiet: sync" }]);
  expect((await app.ok("GET", "/api/watches")).items.map(({ job, state }) => job?.state ?? state)).toEqual([
    "up",
    "failed",
    "missed",
  ]);
});

test("an event counts even if it is pruned before a worker comes by", async () => {
  const app = await watching({ every_seconds: 31 * DAY });
  await app.post("sync.started");
  await app.pass(10 * DAY, true);
  await pruneStep(app.ctx);
  expect(await app.sql("select from events")).toEqual([]);
  expect(await app.state()).toBe("up");
});

test("an event counts however late it commits, and then ends the miss that it came too late to prevent", async () => {
  const app = await watching();
  await app.pass(9000);
  await withClient(app.ctx.db.url, async (slow) => {
    await slow.query(`begin; insert into tierhook.watch_signs (received_at, event_id, type, scopes)
                      values (now() - interval '10 minutes', 'late', 'sync.started', '["global"]')`);
    expect(await app.state()).toBe("missed");
    await slow.query("commit");
  });
  expect([await app.state(), await app.open()]).toEqual(["up", []]);
});

test("edits keep what was seen, a watch that is off is never missed, and bad ones are refused", async () => {
  const app = await watching();
  await app.post("sync.completed");
  await app.state();
  const patch = (body) => app.ok("PATCH", app.path, body);
  expect(await patch({ name: "nightly", cron: "30 2 * * *", time_zone: "Asia/Tokyo" })).toMatchObject({
    state: "up",
    every_seconds: null,
    grace_seconds: 3600,
    due_at: expect.stringMatching(/T17:30:00/),
  });
  expect(await patch({ enabled: false })).toMatchObject({ state: "waiting", due_at: null });
  await app.pass(9 * 86_400);
  await patch({ enabled: true });
  expect(await app.state()).toBe("waiting");

  const refusal = async (members) => (await app.call("POST", "/api/watches", { ...hourly, ...members })).body;
  expect((await refusal({ name: "nightly" })).code).toBe("already_exists");
  for (const [members, path] of [
    [{ every_seconds: null }, "every_seconds"],
    [{ cron: "@daily" }, "cron"],
    [{ time_zone: "Mars/Olympus" }, "time_zone"],
    [{ events: ["tierhook.*"] }, "events.0"],
  ])
    expect((await refusal(members)).errors).toMatchObject([{ path }]);
});

test("the period is proposed from the events that would have counted", async () => {
  const app = await watching();
  for (let run = 0; run < 4; run++) {
    await app.post("sync.completed", { pair_id: "photos" });
    await app.pass(900);
  }
  const proposal = (query) => app.ok("GET", `/api/watches/proposal?${query}`);
  expect((await proposal("events=sync.*&scope=pair:photos")).every_seconds).toBe(900);
  expect(await proposal("events=sync.*&scope=pair:other")).toEqual({
    every_seconds: 86_400,
    longest_gap_seconds: null,
  });
});

test("an export imports as no change, and the managed file owns its watches", async () => {
  const app = await watching({ grace_seconds: 5 });
  const exported = await app.ok("GET", "/api/config");
  expect(exported).toContain('[[watches]]\nname = "sync"');
  expect((await app.ok("PUT", "/api/config", exported)).changed).toBe(false);
  const longer = exported.replace("3600", "7200");
  expect((await app.ok("PUT", "/api/config?dry_run=true", longer)).watches).toEqual([
    { name: "sync", change: "changed", fields: [{ field: "every_seconds", before: 3600, after: 7200 }] },
  ]);
  const bad = await app.call("PUT", "/api/config", '[[watches]]\nname = "a"\nevents = "x"\ncron = "soon"');
  expect(bad.body.errors).toMatchObject([{ path: "watches.0.cron" }]);

  const file = join(tempDir(), "config.toml");
  Object.assign(app.ctx.settings, { TIERHOOK_CONFIG_FILE: file });
  const load = (text) => {
    writeFileSync(file, text);
    return loadManagedFile(app.ctx);
  };
  await load(exported);
  expect((await app.call("DELETE", app.path)).body.code).toBe("managed");
  expect((await app.call("PUT", "/api/config", longer)).body.code).toBe("managed");
  await expect(load("")).rejects.toThrow("it is empty");
  await load("[webhooks]\nenabled = true");
  expect((await app.ok("GET", "/api/watches")).items).toEqual([]);
});

test("of a ping source only a success counts, also under a new name", async () => {
  const app = await watching({ events: ["backup.*"] });
  const { id, path } = await app.ok("POST", "/api/sources", { name: "backup", kind: "ping" });
  for (const rest of ["/start", "/fail", "/3"]) await app.ok("GET", path + rest);
  expect(await app.state()).toBe("waiting");
  await app.ok("PATCH", `/api/sources/${id}`, { name: "nightly" });
  await app.ok("GET", `${path}/0`);
  expect(await app.state()).toBe("up");
});

test("a cron job that stops pinging is told once, and once more when it returns, by three workers", async () => {
  const app = await startRunning({ phone: { events: ["tierhook.*"], format: "ntfy" } });
  await Promise.all([app.startWorker(), app.startWorker()]);
  const { path } = await app.ok("POST", "/api/sources", { name: "backup", kind: "ping" });
  const watch = { name: "Nightly backup", events: ["backup.*"], every_seconds: 2 };
  const { id } = await app.ok("POST", "/api/watches", watch);
  const titles = () => app.receiver.requests.map(({ json }) => json.title);
  await app.ok("GET", path);
  await expect.poll(titles, { timeout: 20_000 }).toEqual(["Gone quiet: Nightly backup"]);
  const missed = (await app.sql("select missed_at from watches"))[0].missed_at;
  const checkedSince = async () => (await app.sql("select checked_at from watch_clock"))[0].checked_at - missed;
  await expect.poll(checkedSince, { timeout: 20_000 }).toBeGreaterThan(2000);

  // So that it is not missed a second time before the test ends.
  await app.ok("PATCH", `/api/watches/${id}`, { grace_seconds: 3600 });
  await app.ok("GET", path);
  await expect.poll(titles, { timeout: 20_000 }).toEqual(["Gone quiet: Nightly backup", "Back again: Nightly backup"]);
  expect((await app.ok("GET", `/api/watches/${id}`)).state).toBe("up");
  expect(await app.sql("select from events where type like 'tierhook.watch.%'")).toHaveLength(2);
});

test("a phone with nothing tuned hears that a job hangs, and of its end once", async () => {
  const app = await startRunning({});
  await app.ok("PUT", "/api/webhooks", { targets: [{ name: "phone", url: `${app.receiver.url}/t`, format: "ntfy" }] });
  const job = { name: "backup", kind: "ping", every_seconds: DAY, grace_seconds: 1 };
  const { path } = await app.ok("POST", "/api/sources", job);
  const titles = () => app.receiver.requests.map(({ json }) => json.title);
  await app.ok("GET", `${path}/start`);
  await expect.poll(titles, { timeout: 20_000 }).toEqual(["Not finished: backup"]);
  await app.ok("GET", path);
  const isSettled =
    "select from events where type = 'tierhook.watch.recovered' and not exists (select from waiting_deliveries)";
  await expect.poll(() => app.sql(isSettled), { timeout: 20_000 }).toHaveLength(1);
  expect(titles()).toEqual(["Not finished: backup", "backup ran"]);
});
