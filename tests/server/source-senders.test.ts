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

/** What the page says to paste, with the address in it. */
const pasted = (kind, { address }, step = 0) => KINDS[kind].setup[0].steps[step].paste.replaceAll("{address}", address);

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
  await run("sh", ["-c", `true ${pasted("ping", job)}`]);
  await run("sh", ["-c", pasted("ping", job, 1).replace("my-job", "{ echo No room; exit 3; }")]);
  await expect
    .poll(messages)
    .toMatchObject([{}, { title: "job failed with exit status 3", message: expect.stringMatching(/^No room/) }]);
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
    expect(new Set(answers.map(({ status }) => status)), kind).toEqual(new Set([KINDS[kind].answer?.status ?? 202]));

    const { accepted, duplicates } = (await source.read()).counts;
    expect(accepted + duplicates, kind).toBeGreaterThanOrEqual(requests.length);
    const events = (await storedEvents(app)).filter(({ type }) => type.startsWith(`${kind}.`));
    expect(events.map(({ data }) => JSON.parse(data).constructor !== Array)).toEqual(Array(accepted).fill(true));
  }
});
