import { writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { expect, test } from "vitest";
import { loadManagedFile } from "@/lib/config-edit/managed";
import { checkWatches, renewGrace } from "@/lib/health/watches/check";
import { pruneStep } from "@/lib/queue/prune";
import { currentConfiguration } from "@/lib/routing/current";
import { startApp } from "@/tests/support/app";
import { startRunning } from "@/tests/support/running";
import { tempDir } from "@/tests/support/temp-dir";

const hourly = { name: "sync", events: ["sync.*"], every_seconds: 3600 };

/** A server with one watch and no worker: the test lets time pass, and checks in the worker's place. */
async function watching(members = {}) {
  const app = await startApp();
  const { id } = await app.ok("POST", "/api/watches", { ...hourly, ...members });
  const path = `/api/watches/${id}`;
  await app.sql("update watch_clock set checked_at = now()");
  const earlier = (table, seconds, ...columns) =>
    app.sql(`update ${table} set ${columns.map((column) => `${column} = ${column} - interval '${seconds} s'`)}`);
  return {
    ...app,
    path,
    post: (event, scope?) => app.ok("POST", "/api/events", { event, scope }),
    /** With `down`, no worker ran in that time. */
    async pass(seconds, down = false) {
      await earlier("watches", seconds, "counts_from", "last_seen_at", "due_at", "missed_at");
      await earlier("events", seconds, "received_at");
      await earlier("watch_clock", seconds, "resumed_at", "read_until", ...(down ? ["checked_at"] : []));
    },
    async state() {
      await earlier("watch_clock", 2, "checked_at");
      await checkWatches(app.ctx, await currentConfiguration(app.ctx));
      return (await app.ok("GET", path)).state;
    },
    told: async () =>
      (await app.sql("select type from events where type like 'tierhook.%' order by seq")).map(({ type }) => type),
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

test.each(["an outage", "a start"])("after %s a watch has its grace again", async (cause) => {
  const app = await watching();
  await app.pass(9000, cause === "an outage");
  if (cause === "a start") await renewGrace(app.ctx);
  expect(await app.state()).toBe("waiting");
  await app.pass(350);
  expect(await app.state()).toBe("waiting");
  await app.pass(10);
  expect(await app.state()).toBe("missed");
});

test("an event that no target wants is not pruned before it has counted, and counts afterwards", async () => {
  const app = await watching({ every_seconds: 31 * 86_400 });
  await app.post("sync.completed");
  await app.pass(10 * 86_400, true);
  await pruneStep(app.ctx);
  expect(await app.state()).toBe("up");
  await pruneStep(app.ctx);
  expect(await app.sql("select from events")).toEqual([]);
  expect(await app.state()).toBe("up");
});

test("an event that commits after a later check still counts", async () => {
  const app = await watching();
  await app.post("file.uploaded");
  const slow = new pg.Client(app.ctx.db.url);
  await slow.connect();
  await slow.query("begin; update tierhook.events set type = 'sync.completed'");
  expect(await app.state()).toBe("waiting");
  await slow.query("commit");
  await slow.end();
  await app.pass(15);
  expect(await app.state()).toBe("up");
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
