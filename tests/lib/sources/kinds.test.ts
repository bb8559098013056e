import { createHmac } from "node:crypto";
import { sign } from "@octokit/webhooks-methods";
import { CloudEvent, HTTP } from "cloudevents";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { describe, expect, test } from "vitest";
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

test("every kind has a sample, and all but two leave an unknown shape to generic", async () => {
  expect([...new Set(SAMPLES.map(({ kind }) => kind))]).toEqual(Object.keys(KINDS));
  for (const kind of Object.keys(KINDS).filter((kind) => !["generic", "ping"].includes(kind))) {
    expect(await read(kind, { message: "hello" }), kind).toEqual([]);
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

test("a ping's body is cut at 10,000 bytes, between characters", async () => {
  const [{ data }] = await read("ping", `a${"é".repeat(6000)}`);
  expect(JSON.parse(data).text).toBe(`a${"é".repeat(4999)}`);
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
