import { createHmac } from "node:crypto";
import { createRequire } from "node:module";
import { sign } from "@octokit/webhooks-methods";
import { CloudEvent, HTTP } from "cloudevents";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { describe, expect, test } from "vitest";
import { levelOf } from "@/lib/events/level";
import { KINDS } from "@/lib/sources";
import { readBody } from "@/lib/sources/body";
import { SAMPLES } from "@/tests/fixtures/senders";

const NOW = Date.parse("2026-08-20T12:00:00Z");

async function arrival(body, headers = {}, rest = "") {
  const bytes = Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
  const header = (name) => headers[name] ?? "";
  const request = { method: "POST", rest, query: new URLSearchParams(), header, bytes, now: NOW };
  return [request, await readBody(bytes, header("content-type"))];
}

const read = async (kind, ...request) => KINDS[kind].read(...(await arrival(...request)), "job");

test.each(SAMPLES)("$kind reads $expected.type: $expected.title", async ({ kind, body, headers, rest, expected }) => {
  expect(await read(kind, body, headers, rest)).toMatchObject([expected]);
});

test.each([
  ["backup.failed", null, "problem"],
  ["link_DOWN", null, "problem"],
  ["backup.failed", "quiet", "quiet"],
  ["docs.markdown", null, "info"],
  ["error.cleared", null, "info"],
])("the type %s with the level %s counts as %s", (type, level, counts) => {
  expect(levelOf({ type, level })).toBe(counts);
});

test("every kind has a sample, and all but three leave an unknown shape to generic", async () => {
  expect([...new Set(SAMPLES.map(({ kind }) => kind))]).toEqual(Object.keys(KINDS));
  for (const kind of Object.keys(KINDS).filter((kind) => !["generic", "ping", "ntfy"].includes(kind))) {
    expect(await read(kind, { greeting: "hello" }), kind).toEqual([]);
  }
});

test("CloudEvents reads the three modes alike, and a batch digit for digit", async () => {
  const event = new CloudEvent({ type: "disk.full", source: "/nas", id: "1", data: { title: "Disk full" } });
  const expected = { type: "disk.full", id: '["/nas","1"]', title: "Disk full" };
  for (const { headers, body } of [HTTP.binary(event), HTTP.structured(event)]) {
    expect(await read("cloudevents", body, headers)).toMatchObject([expected]);
  }
  const second = '{"type":"b","source":"/pi","id":"1","data":{"n":1.10}}';
  expect(await read("cloudevents", `[${HTTP.structured(event).body}, ${second}]`)).toMatchObject([
    expected,
    { data: second },
  ]);
});

test("of a long log, a ping keeps the end, and shows as much of it as every service takes", async () => {
  const log = `${Array.from({ length: 2000 }, (_, n) => `copied file ${n}`).join("\n")}\nNo room\n`;
  const [{ data, message }] = await read("ping", log);
  expect(JSON.parse(data).text).toBe(log.slice(-10_000));
  expect(message).toMatch(/^…copied file 1989\n.*\nNo room$/s);
  expect((await read("ping", `${"x".repeat(5000)} No room`))[0].message).toMatch(/^…x{692} No room$/);
});

describe("with a secret", () => {
  const [SECRET, OTHER] = [1, 2].map((fill) => `whsec_${Buffer.alloc(24, fill).toString("base64")}`);
  const BODY = '{"text": "é"}';
  const hex = (secret, text) => createHmac("sha256", secret).update(text).digest("hex");
  const standard = (prefix) => (secret, body, seconds) => ({
    [`${prefix}-id`]: "msg_1",
    [`${prefix}-timestamp`]: String(seconds),
    [`${prefix}-signature`]: `v1,old ${new Webhook(secret).sign("msg_1", new Date(seconds * 1000), body)}`,
  });
  const bearer = (secret) => ({ authorization: `Bearer ${secret}` });
  const basic = (secret) => ({ authorization: `Basic ${btoa(`sonarr:${secret}`)}` });
  const stripe = (secret, payload, timestamp) => ({
    "stripe-signature": Stripe.webhooks
      .generateTestHeaderString({ payload, secret, timestamp })
      .replace(",", ",v1=00,"),
  });
  const grafanaWithTime = (secret, body, seconds) => ({
    "x-grafana-alerting-timestamp": String(seconds),
    "x-grafana-alerting-signature": hex(secret, `${seconds}:${body}`),
  });
  const fault = async (kind, body, headers) => {
    const [request, read] = await arrival(body, await headers);
    return KINDS[kind].secret.fault(request, SECRET, read);
  };

  test.each([
    ["github", "body", async (secret, body) => ({ "x-hub-signature-256": await sign(secret, body) })],
    ["gitlab", "nothing", (secret) => ({ "x-gitlab-token": secret })],
    ["gitlab", "body and time", standard("webhook")],
    ["alertmanager", "nothing", bearer],
    ["alertmanager", "body", (secret, body) => ({ "x-grafana-alerting-signature": hex(secret, body) })],
    ["alertmanager", "body and time", grafanaWithTime],
    ["arr", "nothing", basic],
    ["standard", "body and time", standard("webhook")],
    ["standard", "body and time", standard("svix")],
    ["stripe", "body and time", stripe],
    ["cloudevents", "nothing", bearer],
  ])("%s takes a proof that signs %s, and no other", async (kind, signs, prove) => {
    const at = (offset, secret = SECRET) => prove(secret, BODY, NOW / 1000 + offset);
    expect(await fault(kind, BODY, at(-300))).toBeUndefined();
    expect(await fault(kind, BODY, {})).toContain("has no");
    expect(await fault(kind, BODY, at(0, OTHER))).toContain("does not match");
    expect(Boolean(await fault(kind, `${BODY}\n`, at(0)))).toBe(signs.includes("body"));
    for (const offset of [-301, 301]) expect(Boolean(await fault(kind, BODY, at(offset)))).toBe(signs.includes("time"));
  });

  test("a form may be signed whole, as by GitHub, or only its JSON, as by Gitea", async () => {
    const form = String(new URLSearchParams({ payload: BODY }));
    for (const signed of [form, BODY]) {
      expect(await fault("github", form, { "x-hub-signature-256": await sign(SECRET, signed) })).toBeUndefined();
    }
    expect((await arrival(`${form}&text=unsigned`))[1].data).toBe(BODY);
  });
});

describe("an Alertmanager group", () => {
  const alert = (status, labels) => ({ status, labels: { alertname: "DiskFull", instance: "nas", ...labels } });
  const group = (alerts, more) => read("alertmanager", { receiver: "hook", status: "firing", alerts, ...more });

  test("becomes an event for each alert, with that alert's level, words and data", async () => {
    const alerts = [
      alert("firing", { mountpoint: "/", severity: "critical" }),
      alert("resolved", { mountpoint: "/data", severity: "warning" }),
      alert("firing", { mountpoint: "/tmp", severity: "none" }),
    ];
    const events = await group(alerts, { title: "Three disks", message: "Words about all three" });
    expect(events).toMatchObject([
      { type: "firing", title: "DiskFull on nas (/)", level: "urgent" },
      { type: "resolved", title: "Resolved: DiskFull on nas (/data)", level: "good", ends: "problem" },
      { type: "firing", title: "DiskFull on nas (/tmp)", level: "info" },
    ]);
    expect(events.map(({ data }) => JSON.parse(data))).toMatchObject(
      alerts.map((one) => ({ receiver: "hook", status: one.status, alerts: [one] })),
    );
    expect(new Set(events.map(({ about }) => about)).size).toBe(3);
    const reordered = Object.fromEntries(Object.entries(alerts[0].labels).reverse());
    expect(await group([{ labels: reordered }])).toMatchObject([{ about: events[0].about }]);
  });

  test("of over 1,000 keeps the worst, tells of the rest, and does not copy a long text to each", async () => {
    const alerts = Array.from({ length: 1003 }, (_, n) => alert("firing", { n, severity: n < 1002 ? "info" : "page" }));
    const events = await group(alerts, { truncatedAlerts: 2, message: "x".repeat(100_000) });
    expect(events).toHaveLength(1000);
    expect(events[0]).toMatchObject({ level: "urgent", message: expect.stringContaining("5 more alerts") });
    expect(JSON.parse(events[0].data)).toEqual({
      receiver: "hook",
      status: "firing",
      truncatedAlerts: 5,
      alerts: [alerts[1002]],
    });
  });
});

describe("GitHub's published payloads", () => {
  const require = createRequire(import.meta.url);
  const published = require("@octokit/webhooks-examples");
  const readAs = async (name, body) => (await read("github", body, { "x-github-event": name }))[0];

  test("each has a title, and a link if it names a repository or a sender", async () => {
    for (const { name, examples } of published) {
      for (const body of examples) {
        const { title, link } = await readAs(name, body);
        expect(title, name).toMatch(/^(?!.*(undefined|\[object))\S/);
        if (body.repository || body.sender) expect(link, name).toMatch(/^https?:/);
      }
    }
  });

  test.each([
    ["workflow_run", "conclusion", "head_branch"],
    ["workflow_job", "conclusion", "head_branch"],
    ["check_run", "conclusion", "name"],
    ["check_suite", "conclusion", "head_branch"],
    ["deployment_status", "state", "environment"],
  ])("a failed %s is a problem, which only a success of the same ends", async (name, outcome, which) => {
    const [body] = published.find((event) => event.name === name).examples;
    const run = (changes) => readAs(name, { ...body, workflow: { name: "CI" }, [name]: { ...body[name], ...changes } });
    const failed = await run({ [outcome]: "failure", id: 1 });
    expect(failed).toMatchObject({ level: "problem", title: expect.stringMatching(/failure: \w/) });
    expect(await run({ [outcome]: "success", id: 2 })).toMatchObject({ level: "good", about: failed.about });
    expect((await run({ [outcome]: "success", [which]: "other" })).about).not.toBe(failed.about);
  });
});
