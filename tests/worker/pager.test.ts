// Reminders, delays and mutes, with a real worker.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { STEP_BACK } from "@/tests/faults/clock";
import { startApp } from "@/tests/support/app";
import { startNtfy } from "@/tests/support/ntfy";
import { freePort, waitFor } from "@/tests/support/processes";
import { addSource } from "@/tests/support/sources";
import { startReceiver } from "@/tests/support/start-receiver";
import { tempDir } from "@/tests/support/temp-dir";
import { startTestWorker } from "@/tests/support/worker";

const state = (name, level) => ({
  event: "mon.state",
  title: `${name} ${level}`,
  message: "The cause",
  level,
  source: { alert: name },
});

/** A stand-in for ntfy for each of the targets, and a program that gets everything. */
async function start(fieldsByName) {
  const app = await startApp({ TIERHOOK_PUBLIC_URL: "http://tierhook.test" });
  const worker = await startTestWorker(app);
  const program = await startReceiver();
  const people = {};
  const targets = [{ name: "program", url: program.url, events: ["**"] }];
  for (const [name, fields] of Object.entries(fieldsByName)) {
    people[name] = await startNtfy();
    targets.push({ name, format: "ntfy", url: `${people[name].url}/topic`, ...fields });
  }
  await app.ok("PUT", "/api/webhooks", { targets });
  const problem = async (title) => (await app.ok("GET", "/api/problems")).items.find((one) => one.title === title);
  return {
    ...app,
    ...people,
    worker,
    program,
    problem,
    post: (...events) => app.ok("POST", "/api/events", events),
    held: async () => (await app.sql("select held from waiting_deliveries order by event_seq")).map(({ held }) => held),
    /** Moves all that the lanes count from into the past. */
    pass: (time) =>
      app.sql(`update tellings set told_at = told_at - interval '${time}', reminded_at = reminded_at - interval '${time}';
               update problems set opened_at = opened_at - interval '${time}'`),
  };
}

test("an urgent problem is told again, once however many workers run, until its button is pressed", async () => {
  const app = await start({ phone: {} });
  const { phone, post, pass, held, url, sql } = app;
  await startTestWorker(app);
  const reminders = async () => (await sql("select sum(reminders)::int from tellings"))[0].sum;
  await post(state("disk", "urgent"), state("ups", "urgent"), state("fan", "problem"));
  for (const [index, time] of ["30 minutes", "60 minutes"].entries()) {
    await expect.poll(async () => [phone.messages.length, await held()]).toEqual([index + 1, []]);
    await pass(time);
  }
  await expect.poll(async () => [phone.messages.length, await held(), await reminders()]).toEqual([3, [], 4]);
  expect(phone.messages[2]).toMatchObject({ priority: 5, message: expect.not.stringContaining("fan") });
  expect(new Set(phone.messages.map(({ id }) => id)).size).toBe(3);

  const [button] = phone.messages[2].actions;
  expect((await fetch(url + new URL(button.url).pathname, { method: button.method })).status).toBe(200);
  await pass("5 hours");
  await post(state("disk", "urgent"), state("other", "urgent"));
  await expect.poll(async () => [phone.titles().slice(3), await held()]).toEqual([["other urgent"], []]);
  await pass("30 minutes");
  await expect.poll(async () => [phone.titles().slice(4), await reminders()]).toEqual([["other urgent"], 5]);
  await post(state("disk", "good"));
  await expect.poll(() => phone.titles().slice(5)).toEqual(["disk good"]);
});

test("a problem whose message became a dead letter is reminded of", async () => {
  const { phone, post, sql } = await start({ phone: { remind_seconds: 1, max_attempts: 1, events: ["*"] } });
  phone.down = true;
  await post(state("disk", "problem"));
  await expect.poll(() => sql("select from finished_deliveries where state = 'dead_letter'")).not.toEqual([]);
  phone.down = false;
  await expect.poll(() => phone.messages[0]).toMatchObject({ title: "disk problem", message: /^Still open/ });
});

test("a target with a delay has the problem's own words at once while push fails", async () => {
  const { push, mail, post } = await start({ push: {}, mail: { delay_seconds: 600 } });
  push.down = true;
  await post(state("disk", "problem"));
  await expect.poll(() => mail.messages).toMatchObject([{ title: "disk problem", message: /^The cause/ }]);
});

test("while push works, it hears only of what stays open and unacknowledged, also across a step of the clock", async () => {
  const app = await start({ push: {}, mail: { delay_seconds: 600 } });
  const { mail, post, held, ok, problem, pass, sql } = app;
  await post(...["stays", "ends", "known"].map((name) => state(name, "problem")));
  await expect.poll(held).toEqual(["delay", "delay", "delay"]);
  await post(state("ends", "good"));
  await ok("POST", `/api/problems/${(await problem("known problem")).id}/acknowledge`);
  await expect.poll(held).toEqual(["delay"]);
  await waitFor(() => sql(STEP_BACK), "the tables' locks", 10_000);
  await expect.poll(() => sql("select from clock where step_ms is not null")).toHaveLength(1);
  expect(mail.messages).toEqual([]);
  await pass("10 minutes");
  await expect.poll(mail.titles).toEqual(["stays problem"]);
  await post(state("stays", "good"));
  await expect.poll(mail.titles).toEqual(["stays problem", "stays good"]);
});

test("a mute silences one machine for people, outlasts the worker, and ends with what is still broken", async () => {
  const app = await start({ phone: {} });
  const { phone, program, post, ok, held } = app;
  await post(state("srv1 disk", "problem"), state("srv1 fan", "problem"));
  await expect.poll(async () => [phone.messages.length, await held()]).toEqual([1, []]);
  const mute = await ok("POST", "/api/mutes", { text: "srv1", seconds: 7200 });
  await post(state("srv1:9100", "urgent"), state("srv1 blip", "urgent"), state("srv1 blip", "good"));
  await post(state("srv1 fan", "good"), state("srv10", "problem"));
  await expect.poll(async () => [phone.titles().slice(1), await held()]).toEqual([["srv10 problem"], ["mute", "mute"]]);
  await expect.poll(() => program.requests).toHaveLength(7);

  await app.worker.stop();
  await startTestWorker(app);
  await ok("DELETE", `/api/mutes/${mute.id}`);
  const since = () =>
    phone.messages
      .slice(2)
      .map(({ title, message }) => title + message)
      .join();
  for (const words of ["srv1:9100 urgent", "srv1 disk problem", "srv1 fan good"])
    await expect.poll(since).toContain(words);
  expect(since()).not.toContain("blip");
});

test("a mute of one problem ends when that becomes urgent", async () => {
  const { phone, post, ok, problem } = await start({ phone: {} });
  await post(state("disk", "problem"));
  await expect.poll(phone.titles).toHaveLength(1);
  await ok("POST", "/api/mutes", { problem_id: (await problem("disk problem")).id, seconds: 7200 });
  await post(state("disk", "urgent"));
  await expect.poll(phone.titles).toEqual(["disk problem", "disk urgent"]);
});

test("a real Alertmanager with two hosts in one group: each change is told at once, and nothing else", async () => {
  const app = await start({ phone: {}, urgent: { min_level: "urgent" } });
  const source = await addSource(app, "prom", "alertmanager");
  const [folder, listen] = [tempDir(), `127.0.0.1:${await freePort()}`];
  writeFileSync(
    join(folder, "config.yml"),
    `route: {receiver: t, group_by: [alertname], group_wait: 10ms, group_interval: 100ms}
receivers: [{name: t, webhook_configs: [{url: "${source.address}"}]}]`,
  );
  const flags = [`--config.file=${folder}/config.yml`, `--storage.path=${folder}`, `--web.listen-address=${listen}`];
  const command =
    'exec $(command -v prometheus-alertmanager || command -v alertmanager) --cluster.listen-address= "$@"';
  const alertmanager = spawn("sh", ["-c", command, "sh", ...flags], { stdio: "ignore" });
  const ended = once(alertmanager, "exit");
  onTestFinished(() => alertmanager.kill("SIGKILL") && ended);

  const steps = [
    ["nas", "critical", false, "Down on nas"],
    ["pi", "warning", false, "Down on pi"],
    ["nas", "critical", true, "Resolved: Down on nas"],
    ["nas", "critical", false, "Down on nas"],
    ["pi", "warning", true, "Resolved: Down on pi"],
  ];
  for (const [index, [instance, severity, ends]] of steps.entries()) {
    const alert = { labels: { alertname: "Down", instance, severity }, endsAt: ends ? new Date() : undefined };
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify([alert]) };
    await expect.poll(async () => (await fetch(`http://${listen}/api/v2/alerts`, request)).status).toBe(200);
    await expect.poll(app.phone.titles).toEqual(steps.slice(0, index + 1).map((step) => step[3]));
  }
  await expect.poll(app.held).toEqual([]);
  expect(app.urgent.titles()).toEqual(["Down on nas", "Resolved: Down on nas", "Down on nas"]);
});

test("a replay of an old warning leaves the reminders of what has become urgent as they were", async () => {
  const { phone, post, ok, sql, held, pass } = await start({ phone: {} });
  const told = (count) => expect.poll(async () => [phone.messages.length, await held()]).toEqual([count, []]);
  await post(state("disk", "problem"));
  await told(1);
  await post(state("disk", "urgent"));
  await told(2);
  const [{ slot }] = await sql(
    "select slot from finished_deliveries join lanes on id = lane_id where event_seq = 1 and name = 'phone'",
  );
  await ok("POST", `/api/deliveries/1-${slot}/replay`, { resend: true });
  await told(3);
  await pass("30 minutes");
  await told(4);
  expect(phone.messages[3]).toMatchObject({ title: "disk urgent", priority: 5 });
});

test("an end whose attempt failed is still owed after the alert has come back as a mere warning", async () => {
  const { phone, post, sql } = await start({
    phone: { min_level: "urgent", collapse_seconds: 0, retry_base_seconds: 1 },
  });
  const rows = (state) => sql("select from finished_deliveries where state = $1", [state]);
  await post(state("disk", "urgent"));
  await expect.poll(() => sql("select from tellings where not unsure")).toHaveLength(1);
  phone.down = true;
  await post(state("disk", "good"));
  await expect.poll(() => sql("select from waiting_deliveries where state = 'retrying'")).toHaveLength(1);
  await post(state("disk", "problem"));
  await expect.poll(() => rows("discarded")).toHaveLength(1);
  phone.down = false;
  await post(state("disk", "good"));
  await expect.poll(phone.titles).toEqual(["disk urgent", "disk good"]);
});

test("the end of a problem follows a target to the address that its pair has been given", async () => {
  const { phone, post, ok, held } = await start({ phone: {} });
  const inPair = (level) => ({ ...state("disk", level), scope: { pair_id: "a" } });
  await post(inPair("problem"));
  await expect.poll(async () => [phone.messages.length, await held()]).toEqual([1, []]);
  await ok("PUT", "/api/pairs/a/webhooks", { targets: [{ name: "phone", url: `${phone.url}/other` }] });
  await post(inPair("good"));
  await expect.poll(() => phone.messages[1]).toMatchObject({ title: "disk good", topic: "other" });
});

test("good news does not name a one-off whose account keeps its words back", async () => {
  const { phone, post, ok } = await start({ phone: {} });
  const account = { provider: "gdrive", email: "a@example.com" };
  await ok("POST", "/api/accounts", account);
  await ok("PUT", `/api/accounts/webhooks?${new URLSearchParams(account)}`, {
    targets: [{ name: "phone", include_paths: false }],
  });
  await post({ event: "backup.failed", title: "/home/secret", scope: { account } });
  await expect.poll(phone.titles).toEqual(["Problem: backup.failed"]);
  await post({ event: "backup.done", level: "good" });
  await expect.poll(() => phone.messages[1]?.message).toMatch(/^Still open: 1 earlier problem of this sender/);
});

test("a problem that returns after it was closed by hand is told at once", async () => {
  const { phone, post, ok, problem, held } = await start({ phone: {} });
  await post(state("leak", "urgent"));
  await expect.poll(async () => [phone.messages.length, await held()]).toEqual([1, []]);
  await ok("POST", `/api/problems/${(await problem("leak urgent")).id}/close`);
  await post(state("leak", "urgent"));
  await expect.poll(phone.titles).toEqual(["leak urgent", "leak urgent"]);
});
