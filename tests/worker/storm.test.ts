import { expect, test } from "vitest";
import { startNtfy } from "@/tests/support/ntfy";
import { gate, startRunning } from "@/tests/support/running";
import { addTarget, installOnTestCluster } from "@/tests/support/served";

const DOCUMENTS = { pair_id: "docs", pair_label: "Documents" };
const failed = (n) => ({ event: "sync.failed", scope: DOCUMENTS, data: { error: `Disk error ${n}` } });
const blocked = (n = 0) => ({
  event: "deletion.blocked",
  scope: DOCUMENTS,
  title: `Blocked ${n}`,
  message: `Look at ${n}.`,
});
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const state = (level, alert = "1") => ({
  event: `kuma.${level}`,
  title: `${alert} ${level}`,
  level,
  source: { alert },
});
const LONG = { timeout: 60_000 };

function quietNow() {
  const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);
  return { quiet_hours: { from: inHours(-1), to: inHours(1) }, time_zone: "UTC" };
}

async function startPhone(fields = {}, options = {}) {
  const ntfy = await startNtfy();
  const phone = { format: "ntfy", url: `${ntfy.url}/topic`, ...fields };
  const app = await startRunning({ phone }, options);
  const target = async () => (await app.ok("GET", "/api/targets")).items[0];
  const holds = (count) =>
    expect
      .poll(() => app.sql("select count(*) from waiting_deliveries where due_at > now()"), LONG)
      .toEqual([{ count }]);
  const delivers = (delivered) =>
    expect.poll(async () => (await target()).backlog, LONG).toMatchObject({ delivered, pending: 0, retrying: 0 });
  return { ...app, ntfy, phone, target, holds, delivers };
}

test("500 failures and a blocked deletion are three messages, and the deletion waits for none", async () => {
  const { ntfy, post, holds, delivers, target, sql, ok, worker, startWorker } = await startPhone();
  await post(failed(0));
  await delivers(1);
  for (let n = 1; n < 500; n += 50) await post(many(Math.min(50, 500 - n), (m) => failed(n + m)));
  await post(blocked());
  await holds(499);
  await expect.poll(() => ntfy.titles().sort()).toEqual(["Blocked 0", "Sync failed in Documents"]);
  await expect
    .poll(target)
    .toMatchObject({ health: "healthy", hold: { kind: "repeat" }, backlog: { oldest_due_seconds: 0 } });

  // Five minutes pass.
  await worker.stop();
  await sql("update tellings set told_at = told_at - interval '5 minutes'");
  await startWorker();
  await delivers(501);
  expect(ntfy.messages.slice(2)).toMatchObject([{ title: "499 more: Sync failed in Documents" }]);
  expect(ntfy.messages[2].message).toContain("Disk error 499");
  expect(ntfy.refused).toBe(0);
  const { history } = await ok("GET", "/api/deliveries/250-1");
  expect(history).toMatchObject([{ attempt: 1, status: 200, summary: { id: ntfy.messages[2].id, count: 499 } }]);
});

test("3,000 mixed events that waited through an outage are two messages, the urgent one whole", async () => {
  const { ntfy, post, delivers, lane, sql } = await startPhone({ breaker_threshold: 2, breaker_probe_seconds: 0.5 });
  ntfy.down = true;
  await post(failed(0));
  await expect.poll(async () => (await lane("phone")).breaker_opened_at).not.toBeNull();
  const file = (n) => ({ event: "file.uploaded", scope: DOCUMENTS, data: { path: `${n}.txt` } });
  const mixed = many(2999, (n) => (n % 1000 === 500 ? blocked(n) : n % 3 ? file(n) : failed(n)));
  for (let n = 0; n < 2999; n += 1000) await post(mixed.slice(n, n + 1000));
  await expect.poll(() => sql("select from waiting_deliveries where state = 'pending' limit 1"), LONG).toEqual([]);
  ntfy.down = false;
  await delivers(3000);
  expect(ntfy.messages.toSorted((a, b) => b.priority - a.priority)).toMatchObject([
    { title: "3 times: Blocked 2500", message: expect.stringContaining("Look at 2500."), priority: 5 },
    {
      title: "Sync failed in Documents",
      message: expect.stringMatching(/^Open:\n• Sync failed in Documents \(1,000 times\)/),
    },
  ]);
});

test("a change of state covers what was held about it, also when that was urgent", async () => {
  const { ntfy, post, holds, delivers } = await startPhone();
  await post([state("urgent"), state("problem", "2")]);
  await delivers(2);
  await post([state("urgent"), state("urgent"), state("problem", "2")]);
  await holds(3);
  await post(state("good"));
  await holds(1);
  await post([state("urgent"), state("good", "2")]);
  await delivers(8);
  expect(ntfy.messages).toMatchObject([
    { title: "1 urgent", message: "Open:\n• 1 urgent\n• 2 problem" },
    { title: "1 good" },
    { title: "1 urgent" },
    { title: "2 good" },
  ]);
});

test("quiet hours let only urgent messages go, nothing ages, and an edit ends them; paths stay out per event", async () => {
  const { ntfy, post, holds, delivers, target, ok, phone } = await startPhone({ ...quietNow(), max_age_seconds: 600 });
  await ok("POST", "/api/pairs", { uid: "private" });
  await ok("PUT", "/api/pairs/private/webhooks", { targets: [{ name: "phone", include_paths: false }] });
  const conflict = (pair_id) => ({
    event: "conflict.detected",
    scope: { pair_id },
    data: { path: `${pair_id}-name.txt` },
  });
  await post([conflict("private"), conflict("open"), state("good")]);
  await holds(3);
  await post(state("urgent"));
  await holds(2);
  await expect.poll(target).toMatchObject({ health: "healthy", hold: { kind: "quiet_hours" } });
  expect(ntfy.titles()).toEqual(["1 urgent"]);
  await ok("PUT", "/api/webhooks", { targets: [{ ...phone, name: "phone", events: ["*"], quiet_hours: undefined }] });
  await delivers(4);
  expect(ntfy.messages).toHaveLength(2);
  expect(ntfy.messages[1].message).toMatch(/^Open:\n.*open-name/s);
  expect(JSON.stringify(ntfy.messages)).not.toContain("private-name");
});

test("a summary that fails is retried whole under its id, and a template gets it", async () => {
  const template = '{"count": {{ summary.count | default: 0 }}, "title": "{{ message.title }}"}';
  const answers = [200, 500, 200];
  const hook = { format: "template", template, collapse_seconds: 1 };
  const { post, receiver, reaches, deliveries } = await startRunning({ hook }, { respond: () => answers.shift() });
  await post(failed(0));
  await reaches(["delivered"]);
  await post(many(3, failed));
  await reaches(many(4, () => "delivered"));
  expect(receiver.requests.map(({ json }) => json.count)).toEqual([0, 3, 3]);
  expect(receiver.ids()[1]).toBe(receiver.ids()[2]);
  expect((await deliveries()).map(({ history }) => history.map(({ attempt }) => attempt))).toEqual([
    [1],
    ...many(3, () => [1, 2]),
  ]);
});

test("targets on one host share its pace over two workers, with room kept for an urgent message", async () => {
  const ntfy = await startNtfy();
  const target = (topic) => ({ format: "ntfy", url: `${ntfy.url}/${topic}`, collapse_seconds: 0 });
  const { post, startWorker, sql } = await startRunning({ a: target("a"), b: target("b") });
  await startWorker();
  await expect.poll(() => sql("select count(distinct worker_id) from lanes")).toEqual([{ count: 2 }]);
  await post(many(100, failed));
  await expect.poll(() => ntfy.messages.length, LONG).toBeGreaterThanOrEqual(45);
  await post(blocked());
  await expect.poll(() => ntfy.titles().filter((title) => title === "Blocked 0")).toHaveLength(2);
  expect(ntfy.messages.length).toBeLessThan(60);
  expect(ntfy.refused).toBe(0);
});

test.each([
  ["a window", { collapse_seconds: 3600 }, ["Sync failed in Documents", "19 more: Sync failed in Documents"]],
  ["quiet hours", quietNow(), ["20 times: Sync failed in Documents"]],
])(
  "kill -9 in the middle of %s loses nothing",
  async (_, fields, titles) => {
    const ntfy = await startNtfy();
    const install = await installOnTestCluster();
    const serve = await install.start("serve");
    const target = async () => (await install.ok("GET", "/api/targets")).items[0];
    await addTarget(install, "phone", `${ntfy.url}/topic`, { format: "ntfy", ...fields });
    await install.ok("POST", "/api/events", failed(0));
    await expect.poll(target, LONG).toMatchObject({ backlog: { delivered: titles.length - 1 } });
    await install.ok("POST", "/api/events", many(19, failed));
    await expect
      .poll(target, LONG)
      .toMatchObject({ hold: { until: expect.any(String) }, backlog: { delivered: titles.length - 1 } });
    await serve.killAll();

    await install.start("serve");
    await addTarget(install, "phone", `${ntfy.url}/topic`, { format: "ntfy", collapse_seconds: 0.1 });
    await expect.poll(target, LONG).toMatchObject({ backlog: { delivered: 20 } });
    expect(ntfy.titles()).toEqual(titles);
    expect((await install.ok("GET", "/api/problems")).items).toMatchObject([{ count: 20, told: ["phone"] }]);
  },
  120_000,
);

test("a target for people that sums nothing up keeps its concurrency", async () => {
  const { respond, waiting, open } = gate();
  const phone = { format: "gotify", collapse_seconds: 0, concurrency: 4 };
  const { post, reaches, receiver, configure } = await startRunning({}, { respond });
  await configure({ phone: { ...phone, url: `${receiver.url}/message?token=t` } });
  await post(many(9, (n) => ({ event: "site.deployed", title: `Deployed ${n}` })));
  await expect.poll(() => waiting.length).toBe(4);
  open();
  await reaches(many(9, () => "delivered"));
  expect(new Set(receiver.ids()).size).toBe(9);
});
