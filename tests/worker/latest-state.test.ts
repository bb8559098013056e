// Who hears of a problem hears how it stands now, whoever tells of it.
import { expect, test } from "vitest";
import { startNtfy } from "@/tests/support/ntfy";
import { startRunning } from "@/tests/support/running";
import { addSource } from "@/tests/support/sources";

async function startPhone(kinds, fields = {}) {
  const [ntfy, app] = [await startNtfy(), await startRunning({})];
  const sources = {};
  for (const [name, kind] of Object.entries(kinds)) sources[name] = await addSource(app, name, kind);
  const events = Object.keys(kinds).map((name) => `${name}.*`);
  const phone = {
    format: "ntfy",
    url: `${ntfy.url}/topic`,
    events,
    min_level: events.length > 0 ? "quiet" : undefined,
    ...fields,
  };
  return { ...app, ntfy, sources, phone };
}

test("a job that fails, runs and fails again is last heard of as failed, whatever another source says between", async () => {
  const { ntfy, sources, configure, phone } = await startPhone({ dump: "ping", nas: "generic" });
  await configure({ phone });
  const steps = [
    ["dump", "/fail", "dump failed"],
    ["dump", "", "dump ran"],
    ["nas", "?title=hot&level=error&alert=heat", "hot"],
    ["dump", "/fail", "dump failed"],
    ["nas", "?title=cool&level=ok&alert=heat", "cool"],
    ["nas", "?title=hot&level=error&alert=heat", "hot"],
  ];
  for (const [index, [name, after]] of steps.entries()) {
    await sources[name].send("", { after });
    await expect.poll(ntfy.titles).toEqual(steps.slice(0, index + 1).map(([, , title]) => title));
  }
});

test("with only problems, a job and a sync that work again are told, whatever the condition says", async () => {
  const fields = { events: ["**"], min_level: "problem", when: 'level != "good"' };
  const { ntfy, sources, configure, phone, post } = await startPhone({ dump: "ping" }, fields);
  await configure({ phone });
  const sync = (what) => () => post({ event: `sync.${what}`, scope: { pair_id: "a" } });
  const ping = (after) => () => sources.dump.send("", { after });
  for (const nothing of [sync("completed"), ping("")]) await nothing();
  for (const [index, step] of [ping("/fail"), ping(""), sync("failed"), sync("completed")].entries()) {
    await step();
    await expect.poll(() => ntfy.messages.length).toBe(index + 1);
  }
  expect(ntfy.messages.map(({ tags }) => tags[0])).toEqual([
    "warning",
    "white_check_mark",
    "warning",
    "white_check_mark",
  ]);
  expect(await post({ event: "sync.completed", scope: { pair_id: "a" } })).toMatchObject({ deliveries: 0 });
});

test("one clean sync that ends two problems is one message", async () => {
  const { ntfy, configure, phone, post, reaches } = await startPhone({}, { events: ["**"] });
  await configure({ phone });
  await post([{ event: "sync.failed" }, { event: "deletion.blocked" }]);
  await reaches(["delivered", "delivered"]);
  await post({ event: "sync.completed" });
  await reaches(["delivered", "delivered", "delivered"]);
  expect(ntfy.messages.map(({ priority }) => priority)).toEqual([5, 3]);
});

test("a replay always sends, says so if its problem is over, and stripped words still say how bad it is", async () => {
  const { ntfy, configure, phone, post, ok, reaches } = await startPhone({}, { events: ["**"], include_paths: false });
  await configure({ phone });
  const raid = (level) => ({ event: "nas.raid", title: "/dev/md0", level, source: { alert: "md0" } });
  await post(raid("urgent"));
  await reaches(["delivered"]);
  for (const step of [
    () => ok("POST", "/api/deliveries/1-1/replay", { resend: true }),
    () => post(raid("good")),
    () => ok("POST", "/api/deliveries/1-1/replay", { resend: true }),
  ]) {
    const { length } = ntfy.messages;
    await step();
    await expect.poll(() => ntfy.messages.length).toBe(length + 1);
    await expect.poll(async () => (await ok("GET", "/api/status")).totals.pending).toBe(0);
  }
  expect(ntfy.messages.map(({ title, priority }) => [title, priority])).toEqual([
    ["Urgent problem: nas.raid", 5],
    ["Urgent problem: nas.raid", 5],
    ["Good news: nas.raid", 3],
    ["Over: Urgent problem: nas.raid", 3],
  ]);
});

test("a back-fill of an alert that has ended says that it is over, and * still does not cover it", async () => {
  const app = await startPhone({ prom: "alertmanager" }, { min_level: "urgent" });
  for (const status of ["firing", "resolved"]) {
    await app.sources.prom.send({ status, alerts: [{ labels: { alertname: "Disk", severity: "critical" } }] });
  }
  await app.configure({ phone: app.phone, all: {} });
  const backfill = async (name) => app.ok("POST", `/api/targets/${(await app.lane(name)).id}/backfill`, { filter: {} });
  expect([await backfill("all"), await backfill("phone")]).toMatchObject([{ matched: 0 }, { matched: 1 }]);
  await expect.poll(() => app.ntfy.messages).toMatchObject([{ title: "Over: Disk", priority: 3 }]);
});

test("a summary says more only to someone who has had the first", async () => {
  const fields = { events: ["*"], collapse_seconds: 0.2 };
  const { ntfy, configure, phone, post, sql, reaches, worker, startWorker } = await startPhone({}, fields);
  ntfy.down = true;
  await configure({ phone: { ...phone, retry_base_seconds: 600 } });
  await post(Array(4).fill({ event: "sync.failed" }));
  await reaches(Array(4).fill("retrying"));
  await worker.stop();
  await sql("update waiting_deliveries set due_at = now()");
  ntfy.down = false;
  await startWorker();
  await reaches(Array(4).fill("delivered"));
  expect(ntfy.titles()).toEqual(["4 times: Sync failed"]);
});
