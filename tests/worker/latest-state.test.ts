// Who hears of a problem hears how it stands now, whoever tells of it.
import { expect, test } from "vitest";
import { concernOf } from "@/lib/events/concern";
import { startNtfy } from "@/tests/support/ntfy";
import { startRunning } from "@/tests/support/running";
import { addSource, storedEvents } from "@/tests/support/sources";

async function startPhone(kinds, fields = {}) {
  const [ntfy, app] = [await startNtfy(), await startRunning({})];
  const sources = {};
  for (const [name, kind] of Object.entries(kinds)) sources[name] = await addSource(app, name, kind);
  const events = Object.keys(kinds).map((name) => `${name}.*`);
  const phone = { format: "ntfy", url: `${ntfy.url}/topic`, events, ...fields };
  return { ...app, ntfy, sources, phone };
}

test("a job that fails, runs and fails again is last heard of as failed, whatever another source says between", async () => {
  const { ntfy, sources, configure, phone } = await startPhone({ dump: "ping", nas: "generic" });
  await configure({ phone });
  const steps = [
    ["dump", "/fail", "dump failed"],
    ["dump", "", "dump ran"],
    ["nas", "?title=hot&level=error", "hot"],
    ["dump", "/fail", "dump failed"],
    ["nas", "?title=cool&level=ok", "cool"],
    ["dump", "/1", "dump failed with exit status 1"],
    ["nas", "?title=hot&level=error", "hot"],
  ];
  for (const [index, [name, after]] of steps.entries()) {
    await sources[name].send("", { after });
    await expect.poll(ntfy.titles).toEqual(steps.slice(0, index + 1).map(([, , title]) => title));
  }
});

test("each watch is a concern of its own", async () => {
  const app = await startRunning({});
  for (const name of ["a", "b"]) await app.ok("POST", "/api/watches", { name, events: [name], every_seconds: 3600 });
  await app.sql("update watches set due_at = now() - interval '1 day', counts_from = now() - interval '2 days'");
  const notices = async () => {
    await app.sql("update watch_clock set resumed_at = now() - interval '1 day'");
    return (await storedEvents(app)).filter(({ type }) => type.startsWith("tierhook."));
  };
  await expect.poll(notices).toHaveLength(2);
  await app.post({ event: "a" });
  await expect.poll(notices).toHaveLength(3);
  const concerns = (await notices())
    .sort((one, other) => JSON.parse(one.data).watch.localeCompare(JSON.parse(other.data).watch))
    .map((event) => concernOf(event, { pair: null, account: null }));
  const [missed, back, other] = concerns;
  expect([missed.news, back]).toEqual(["bad", { about: missed.about, news: "good" }]);
  expect(other.about).not.toBe(missed.about);
});

test("the end of an urgent alert passes min_level in a preview and a backfill too, and * still does not cover it", async () => {
  const app = await startPhone({ prom: "alertmanager" }, { min_level: "urgent", collapse_seconds: 0 });
  for (const status of ["firing", "resolved"]) {
    await app.sources.prom.send({ status, alerts: [{ labels: { alertname: "Disk", severity: "critical" } }] });
  }
  const { event_id } = (await storedEvents(app))[1];
  const target = { format: "ntfy", min_level: "urgent" };
  expect(await app.ok("POST", "/api/previews/request", { target, event_id })).toMatchObject({ below_level: null });

  await app.configure({ phone: app.phone, all: {} });
  const backfill = async (name) => app.ok("POST", `/api/targets/${(await app.lane(name)).id}/backfill`, { filter: {} });
  expect([await backfill("all"), await backfill("phone")]).toMatchObject([{ matched: 0 }, { matched: 2 }]);
  await expect.poll(app.ntfy.titles).toEqual(["Disk", "Resolved: Disk"]);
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
