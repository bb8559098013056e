import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { sign } from "@octokit/webhooks-methods";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { KINDS } from "@/lib/sources";
import { PUSH, SAMPLES } from "@/tests/fixtures/senders";
import { startApp } from "@/tests/support/app";
import { freePort } from "@/tests/support/processes";
import { startRunning } from "@/tests/support/running";
import { addSource, storedEvents } from "@/tests/support/sources";
import { tempDir } from "@/tests/support/temp-dir";

const run = promisify(execFile);
const SECRET = "a secret of the sender's";

/** A source, and a stand-in for ntfy that asks for its events with no template. */
async function withPhone(name, kind, fields = {}, target = {}) {
  const app = await startRunning({});
  const source = await addSource(app, name, kind, fields);
  await app.configure({ phone: { format: "ntfy", events: [`${name}.*`], ...target } });
  return { app, source, messages: () => app.receiver.requests.map(({ json }) => json) };
}

/** What the page says to paste, with the source's own in it. */
function pasted(kind, { address }, step = 0, sender = Object.keys(KINDS[kind].setup)[0]) {
  const { hostname: host, port, pathname } = new URL(address);
  const own = { address, host, port, key: pathname.slice(4) };
  const steps = KINDS[kind].setup[sender];
  return steps[step].paste.replace(/\{(address|host|port|key)\}/g, (_, name) => own[name]);
}

test("a real Alertmanager's firing and resolved alerts reach a phone that wants only urgent ones", async () => {
  const { source, messages } = await withPhone("prom", "alertmanager", { secret: SECRET }, { min_level: "urgent" });
  const [folder, listen] = [tempDir(), `127.0.0.1:${await freePort()}`];
  const [config, secretFile] = [join(folder, "alertmanager.yml"), join(folder, "secret")];
  const route = "route: {receiver: tierhook, group_wait: 10ms, group_interval: 100ms}";
  const auth = pasted("alertmanager", source, 1).replace(/\/etc\/.*/, secretFile);
  writeFileSync(secretFile, SECRET);
  writeFileSync(config, [route, pasted("alertmanager", source), auth].join("\n"));
  const flags = [
    `--config.file=${config}`,
    `--storage.path=${folder}`,
    `--web.listen-address=${listen}`,
    "--cluster.listen-address=",
  ];
  const path = "$(command -v prometheus-alertmanager || command -v alertmanager)";
  const alertmanager = spawn("sh", ["-c", `exec ${path} "$@"`, "sh", ...flags], { stdio: "ignore" });
  const ended = once(alertmanager, "exit");
  onTestFinished(() => alertmanager.kill("SIGKILL") && ended);

  const alert = {
    labels: { alertname: "DiskFull", instance: "nas", severity: "critical" },
    annotations: { summary: "sda is at 97%" },
    generatorURL: "http://prom.test/graph",
    startsAt: new Date(Date.now() - 60_000),
  };
  const headers = { "content-type": "application/json" };
  const tell = async (more) =>
    (
      await fetch(`http://${listen}/api/v2/alerts`, {
        method: "POST",
        headers,
        body: JSON.stringify([{ ...alert, ...more }]),
      })
    ).status;
  await expect.poll(() => tell({})).toBe(200);
  const message = expect.stringContaining("nas: sda is at 97%");
  await expect
    .poll(messages)
    .toMatchObject([{ title: "DiskFull on nas", message, priority: 5, click: alert.generatorURL }]);
  await tell({ endsAt: new Date(Date.now() - 1000) });
  await expect.poll(messages).toMatchObject([{}, { title: "Resolved: DiskFull on nas", message }]);
});

test("a signed GitHub push reaches the phone once, and a forged one does not", async () => {
  const { app, source, messages } = await withPhone("git", "github", { secret_env: "GIT_HOOK_SECRET" });
  const body = JSON.stringify(PUSH);
  const push = async (id, secret) => {
    const headers = {
      "x-github-event": "push",
      "x-github-delivery": id,
      "x-hub-signature-256": await sign(secret, body),
    };
    return (await source.send(body, { headers })).status;
  };
  expect(await push("1", SECRET)).toBe(503);
  vi.stubEnv("GIT_HOOK_SECRET", SECRET);
  expect([await push("1", SECRET), await push("1", SECRET), await push("2", "a guess")]).toEqual([202, 202, 401]);
  await app.reaches(["delivered"]);
  expect(messages()).toMatchObject([
    {
      title: "ann/site: 1 commit pushed to main",
      message: expect.stringContaining("Mend the footer"),
      click: PUSH.compare,
    },
  ]);
  expect((await source.read()).refusals.map(({ code }) => code).sort()).toEqual([
    "secret_unavailable",
    "unauthenticated",
  ]);
  const { text } = await app.call("GET", "/metrics");
  expect(text).toContain('tierhook_source_events_total{source="git",result="duplicate"} 1');
  expect(text).toContain('tierhook_source_refused_requests_total{source="git"} 2');
});

test('curl -d "disk full" reaches the phone, and so does a cron job that fails', async () => {
  const { app, source, messages } = await withPhone("nas", "generic");
  await run("sh", ["-c", pasted("generic", source)]);
  await expect
    .poll(messages)
    .toMatchObject([{ title: "nas: disk full", message: expect.stringMatching(/^disk full/) }]);

  const job = await addSource(app, "job", "ping");
  await app.configure({ phone: { format: "ntfy", events: ["job.*"], min_level: "problem" } });
  await run("sh", ["-c", `true ${pasted("ping", job, 1)}`]);
  await run("sh", ["-c", pasted("ping", job).replace("my-job", "(seq 2000000; echo No room; exit 3)")]);
  await expect
    .poll(messages)
    .toMatchObject([
      {},
      { title: "job failed with exit status 3", message: expect.stringMatching(/2000000\nNo room/) },
    ]);
  expect(await job.send(undefined, { method: "GET", after: "/start" })).toMatchObject({ status: 200, text: "OK" });
  expect((await job.send(undefined, { method: "HEAD" })).status).toBe(200);
});

test("Apprise's notices for Slack and Discord keep their words and their level", async () => {
  const app = await startApp();
  const [slack, discord] = [await addSource(app, "a", "slack"), await addSource(app, "b", "discord")];
  const script = `
import apprise, sys
for url, member, address in [("slack://T1/B1/c1", "webhook_url", sys.argv[1]), ("slack://T1/B1/c1?blocks=yes", "webhook_url", sys.argv[1]), ("discord://1/t?format=markdown", "notify_url", sys.argv[2])]:
    service = apprise.Apprise.instantiate(url)
    assert hasattr(service, member)
    setattr(service, member, address)
    service.notify(title="Pool degraded", body="sda & sdb < 5%", notify_type="failure")`;
  // Apprise has the services' own addresses built in. Should it ever use them, this proxy stops it on loopback.
  await run("/usr/bin/python3", ["-c", script, slack.address, discord.address], {
    env: { https_proxy: "http://127.0.0.1:1" },
  });
  const notice = { title: "Pool degraded", message: expect.stringContaining("sda & sdb < 5%"), level: "problem" };
  expect(await storedEvents(app)).toMatchObject([notice, notice, notice]);
  // Apprise 1.2 compares the answer's bytes with text, and so reports a failure whatever it is.
  expect(await slack.send({ text: "x" })).toMatchObject({ status: 200, text: "ok" });
  expect(await discord.send({ content: "x" })).toMatchObject({ status: 204, text: "" });
});

test("Apprise's json://, ntfy:// and gotify:// work as pasted, with their levels", async () => {
  const app = await startApp();
  const sources = {};
  for (const kind of ["generic", "ntfy", "gotify"]) sources[kind] = await addSource(app, kind, kind);
  const notify = (kind, type, more = "") => {
    const url = pasted(kind, sources[kind], 0, "Apprise") + more;
    return run("apprise", ["-t", "Pool degraded", "-b", "sda failed", "-n", type, url]);
  };
  await notify("generic", "failure");
  await notify("generic", "info");
  await notify("ntfy", "info", "&priority=max");
  await notify("gotify", "info", "?priority=high");
  const events = await storedEvents(app);
  expect(events).toMatchObject(
    ["problem", null, "urgent", "problem"].map((level) => ({ title: "Pool degraded", message: "sda failed", level })),
  );
  expect(JSON.stringify(events)).not.toContain(sources.ntfy.path.slice(4));
  // With a file, Apprise posts to the topic, and shoutrrr always does.
  expect((await sources.ntfy.send("x", { path: sources.ntfy.path.slice(3) })).status).toBe(200);
});

test("borgmatic reports its start, and its failure with the cause", async () => {
  const [app, home] = [await startApp(), tempDir()];
  const source = await addSource(app, "borg", "ping");
  const [hook, flag] = [0, 1].map((step) => pasted("ping", source, step, "borgmatic"));
  const place = `source_directories: [${home}]\nrepositories: [${home}/gone]`;
  const isOld = /^1\.[0-7]\./.test((await run("borgmatic", ["--version"])).stdout);
  const indented = (lines) => lines.replace(/^/gm, "  ");
  const config = isOld ? `location:\n${indented(place)}\nhooks:\n${indented(hook)}` : `${place}\n${hook}`;
  writeFileSync(join(home, "config.yaml"), config);
  const env = { PATH: process.env.PATH, HOME: home };
  await expect(
    run("borgmatic", ["-c", join(home, "config.yaml"), ...flag.split(" "), "create"], { env }),
  ).rejects.toThrow();
  expect(await storedEvents(app)).toMatchObject([
    { type: "borg.started" },
    { type: "borg.failed", level: "problem", message: expect.stringContaining("gone does not exist") },
  ]);
});

test("the lines for smartd, mdadm, restic and systemd send the cause as a problem", async () => {
  const [app, bin] = [await startApp(), tempDir()];
  const [nas, job] = [await addSource(app, "nas"), await addSource(app, "job", "ping")];
  writeFileSync(join(bin, "mdstat"), "md0 : [U_]");
  for (const name of ["journalctl", "restic"]) {
    writeFileSync(join(bin, name), "#!/bin/sh\necho 100% full; exit 1", { mode: 0o755 });
  }
  const env = { PATH: `${bin}:${process.env.PATH}`, SMARTD_SUBJECT: "SMART error", SMARTD_MESSAGE: "8 bad & pending" };
  const sh = (script, ...args) => run("sh", ["-c", script, "sh", ...args], { env });
  const command = (unit) => unit.split("ExecStart=")[1].replaceAll("%i", "web").replace("%H", "pi");
  await sh(pasted("generic", nas, 0, "smartd"));
  await sh(pasted("generic", nas, 0, "mdadm").replace("/proc", bin), "Fail", "/dev/md0", "/dev/sdb1");
  await sh(command(pasted("generic", nas, 0, "systemd")));
  await sh(command(pasted("ping", job, 0, "systemd")));
  await sh(pasted("ping", job, 0, "restic"));
  expect((await storedEvents(app)).filter(({ level }) => level === "problem")).toMatchObject([
    { title: "SMART error", message: "8 bad & pending" },
    { title: "Fail on /dev/md0 /dev/sdb1", message: "md0 : [U_]" },
    { title: "web failed on pi", message: "100% full" },
    { title: "job failed", message: "100% full" },
    { title: "job failed with exit status 1", message: "100% full" },
  ]);
});

const STATUSES = { slack: 200, discord: 204, ping: 200, ntfy: 200, gotify: 200 };

const anyText = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom("\0", "\ud800", "firing", "__proto__", "x".repeat(5000)),
);
const anyValue = fc.oneof(
  anyText,
  fc.jsonValue({ maxDepth: 3 }),
  fc.constant({ toString: 1, length: 2 }),
  fc.constant([null, [], {}]),
);

/** The value, with some of its parts replaced by anything at all. */
function damaged(value) {
  if (value === null || typeof value !== "object")
    return fc.oneof({ arbitrary: fc.constant(value), weight: 3 }, anyValue);
  const whole = Array.isArray(value)
    ? fc.tuple(...value.map(damaged))
    : fc.record(Object.fromEntries(Object.entries(value).map(([name, member]) => [name, damaged(member)])));
  return fc.oneof({ arbitrary: whole, weight: 8 }, anyValue);
}

test("no random body fails a source of any kind, or loses its event", async () => {
  const app = await startApp();
  const labels = fc.constantFrom(
    "application/json",
    "application/x-www-form-urlencoded",
    "multipart/form-data; boundary=b",
    "",
  );
  for (const kind of Object.keys(KINDS)) {
    const source = await addSource(app, kind, kind);
    const shaped = SAMPLES.filter((sample) => sample.kind === kind).map(({ body, headers, rest = "" }) =>
      damaged(body).map((value) => ({
        body: typeof value === "string" ? value : JSON.stringify(value),
        headers,
        after: `/${rest}`,
      })),
    );
    const noise = fc.record({
      body: fc.oneof(fc.uint8Array(), anyText),
      headers: fc.record({ "content-type": labels }),
    });
    const requests = fc.sample(fc.oneof({ arbitrary: fc.oneof(...shaped), weight: 3 }, noise), {
      seed: 13,
      numRuns: 120,
    });
    const answers = await Promise.all(requests.map(({ body, ...options }) => source.send(body, options)));
    expect(new Set(answers.map(({ status }) => status)), kind).toEqual(new Set([STATUSES[kind] ?? 202]));

    const { accepted, duplicates } = (await source.read()).counts;
    expect(accepted + duplicates, kind).toBeGreaterThanOrEqual(requests.length);
    const events = (await storedEvents(app)).filter(({ type }) => type.startsWith(`${kind}.`));
    expect(events.map(({ data }) => JSON.parse(data).constructor !== Array)).toEqual(Array(accepted).fill(true));
  }
});
