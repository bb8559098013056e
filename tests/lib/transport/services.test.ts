import { verify } from "@octokit/webhooks-methods";
import { expect, test } from "vitest";
import { payloadProblems } from "@/lib/payload/check-target";
import { FORMATS } from "@/lib/payload/formats";
import { targetProblems } from "@/lib/transport/check-target";
import { explainFailure } from "@/lib/transport/explain-failure";
import { PEOPLE_FORMATS, pathFor } from "@/tests/lib/payload/stand-ins";
import { DELETION, sent, stored } from "@/tests/lib/payload/support";
import { startRunning } from "@/tests/support/running";
import { startReceiver } from "@/tests/support/start-receiver";
import { failed, startEventSender, startSender, targetOf } from "./support";

const NOW = 1_800_000_000_000;

async function outcomeOf(format, [status, body = "", headers = {}], { path = "/x", ...fields } = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const { url } = await startReceiver((_, response) => void response.writeHead(status, headers).end(text));
  return startSender()(targetOf(url + path, { format, ...fields }), { now: NOW });
}

const telegram = (error_code, description, parameters?) => [
  error_code,
  { ok: false, error_code, description, parameters },
];

test.each([
  ["telegram", telegram(400, "Bad Request: chat not found"), "Telegram does not know this chat."],
  ["telegram", telegram(401, "Unauthorized"), "bot's token"],
  ["telegram", telegram(403, "Forbidden: bot was blocked by the user"), "may not write"],
  ["telegram", telegram(400, "Bad Request: group chat was upgraded", { migrate_to_chat_id: -1 }), "supergroup"],
  ["telegram", telegram(400, "Bad Request: message thread not found"), "topic"],
  ["telegram", telegram(400, "something new"), "did not accept the body (HTTP 400)"],
  ["telegram", [400, "null"], "(HTTP 400)"],
  ["matrix", [401, { errcode: "M_UNKNOWN_TOKEN" }], "access token"],
  ["matrix", [403, { errcode: "M_FORBIDDEN" }], "may not write in this room"],
  ["matrix", [404, "<html>"], "No Matrix server"],
  ["pushover", [400, { token: "invalid", status: 0 }], "API token"],
  ["pushover", [400, { user: "invalid", status: 0 }], "user key"],
  ["pushover", [200, { status: 1, info: "no active devices to send to" }], "no device"],
  ["discord", [404, { code: 10015 }], "Discord does not know this webhook"],
  ["slack", [410, "channel_is_archived"], "archived"],
  ["slack", [404, "no_service"], "Slack does not know this webhook"],
  ["ntfy", [403, { code: 40301 }], "publish to the topic"],
  ["apprise", [204], "Apprise sent nothing"],
  ["apprise", [424], "some of its services"],
  ["gotify", [401, { errorCode: 401 }], "Gotify did not accept the token"],
])("%s's %j ends the delivery and is put in words", async (format, answer, words) => {
  const outcome = await outcomeOf(format, answer);
  expect(outcome).toMatchObject({ delivered: false, retry: false, status: answer[0] });
  expect(explainFailure(outcome).cause).toContain(words);
});

const [OLD, NEW] = ["/api/webhooks/1/a", "/api/v10/webhooks/1/a"];
test.each([
  ["telegram", telegram(429, "Too Many Requests", { retry_after: 17 }), 17],
  ["matrix", [429, { errcode: "M_LIMIT_EXCEEDED", retry_after_ms: 3000 }], 3],
  ["matrix", [429, { errcode: "M_LIMIT_EXCEEDED" }, { "Retry-After": "4" }], 4],
  ["pushover", [429, { status: 0 }, { "X-Limit-App-Reset": NOW / 1000 + 900 }], 900],
  ["pushover", [500], 5],
  ["discord", [429, { retry_after: 43_000 }, { "Retry-After": "43000", "X-RateLimit-Reset-After": "2" }], 43, OLD],
  ["discord", [429, "", { "Retry-After": "1000", "X-RateLimit-Reset-After": "2" }], 2, OLD],
  ["discord", [429, "error code: 1015", { "Retry-After": "600" }], 600, OLD],
  ["discord", [429, { retry_after: 43 }, { "Retry-After": "43" }], 43, NEW],
])("%s's %j asks for %i seconds", async (format, answer, seconds, path?) => {
  const { retry, retryAfter } = await outcomeOf(format, answer, { path });
  expect([retry, Math.floor((retryAfter - NOW) / 1000)]).toEqual([true, seconds]);
});

test("what Pushover has refused is not repeated, by retry_on or as a probe", async () => {
  const outcome = await outcomeOf("pushover", [403], { retry_on: "any" });
  expect(outcome).toMatchObject({ retry: false, countsForBreaker: false });
});

test.each([
  ["", [1, 0, 0, 0, -1]],
  ["&priority=2", [2, 2, 0, 0, -1]],
  ["&priority=-2", [-2, -2, -2, -2, -2]],
])("Pushover's %j gives the priorities %j", (more, priorities) => {
  const bodies = ["urgent", "problem", "good", "info", "quiet"].map((level) =>
    sent(stored("a.b", {}, { level }), { format: "pushover", url: `http://h${pathFor("pushover")}${more}` }),
  );
  expect(bodies.map(({ priority }) => priority)).toEqual(priorities);
  for (const { priority, retry, expire } of bodies) expect(retry >= 30 && expire > 0).toBe(priority === 2);
});

test.each(PEOPLE_FORMATS)("%s waits for a URL whose variable is not set", async (format) => {
  const target = { ...targetOf("http://127.0.0.1", { format }), url: "" };
  expect(await startEventSender()(target)).toEqual(failed("secret_unavailable", "env_missing"));
});

test("each preset's questions make a valid target and read it back", () => {
  const answers = {
    telegram: { token: "12:A-b", chat: "@news", topic: "7" },
    matrix: { server: "https://m.example/pre", room: "!a/b#:c.example" },
    apprise: { server: "http://nas:8000", key: "home", tag: "a,b c" },
    pushover: { user: "u", token: "t", device: "a b,c" },
  };
  for (const [format, given] of Object.entries(answers)) {
    const { write, read, ask } = FORMATS[format].presets[0].questions;
    const { url } = write(given);
    expect([read({ url }), payloadProblems(targetOf(url, { format }))]).toEqual([given, []]);
    expect(read({ url: `${url}${url.includes("?") ? "&" : "?"}other=1` })).toBeUndefined();
    for (const name of Object.keys(ask).filter((name) => !ask[name].optional)) {
      const partial = targetOf(write({ ...given, [name]: "" }).url, { format });
      expect([...payloadProblems(partial), ...targetProblems(partial, {})], `${format} ${name}`).not.toEqual([]);
    }
  }
});

test("a link goes where each service has a place for it, and a URL cannot switch markup on", () => {
  const link = "https://a.example/@b";
  const body = (format, more = "") => sent({ ...DELETION, link }, { format, url: `http://h${pathFor(format)}${more}` });
  expect(body("telegram", "&parse_mode=HTML")).not.toHaveProperty("parse_mode");
  expect(body("pushover", "&html=1")).not.toHaveProperty("html");
  expect(
    [body("telegram").text, body("matrix").body, body("pushover").url].map((text) => text.split("\n").at(-1)),
  ).toEqual([link, link, link]);
});

test("Matrix gets a PUT whose id is the same on a retry and new on a replay, and its answer is not kept", async () => {
  const methods = [];
  const running = await startRunning({});
  const { receiver } = running;
  receiver.server.on("request", ({ method }) => methods.push(method));
  receiver.respond = (_, response) => {
    const status = [500, 403, 200][receiver.requests.length - 1];
    response
      .writeHead(status)
      .end(JSON.stringify({ errcode: status === 403 ? "M_FORBIDDEN" : undefined, error: "PRIVATE" }));
  };
  await running.configure({ room: { format: "matrix", url: receiver.url + pathFor("matrix") } });
  await running.post({ event: "deletion.blocked" });
  await running.reaches(["dead_letter"]);
  const [{ id, error_code, explanation }] = (await running.ok("GET", "/api/deliveries")).items;
  expect([error_code, explanation.cause]).toEqual([
    "matrix_forbidden",
    "The Matrix account may not write in this room.",
  ]);
  expect(JSON.stringify(await running.deliveries())).not.toContain("PRIVATE");
  await running.ok("POST", `/api/deliveries/${id}/replay`);
  await running.reaches(["delivered"]);
  const [first, retry, replay] = receiver.requests.map(({ path }) => path);
  expect([methods, retry, replay === first]).toEqual([["PUT", "PUT", "PUT"], first, false]);
});

test("a PATCH with Liquid in its URL and a header has a signature that GitHub's library accepts", async () => {
  const running = await startRunning({});
  const { receiver } = running;
  const methods = [];
  receiver.server.on("request", ({ method }) => methods.push(method));
  const signature = { scheme: "github", secret: "sécret" };
  const hook = {
    method: "PATCH",
    url: `${receiver.url}/{{ event_id }}`,
    headers: { "X-File": "{{ data.path }}" },
    signature,
  };
  await running.configure({ hook });
  await running.post({ event: "file.uploaded", event_id: "e1", data: { path: "@everyone <b>[x](y)\n🌊" } });
  await running.reaches(["delivered"]);
  const [{ path, headers, text }] = receiver.requests;
  expect([methods, path, headers["x-file"]]).toEqual([["PATCH"], "/e1", "@everyone <b>[x](y) %F0%9F%8C%8A"]);
  expect(await verify("sécret", text, headers["x-hub-signature-256"])).toBe(true);
  expect(await verify("sécret", `${text} `, headers["x-hub-signature-256"])).toBe(false);
});

test("GitHub's scheme takes no field of hmac, and a service keeps its own method", () => {
  const signature = { scheme: "github", secret: "s", algorithm: "sha512" };
  expect(targetProblems(targetOf("http://h", { signature }), {})).toMatchObject([{ path: "signature.algorithm" }]);
  expect(payloadProblems(targetOf("http://h", { format: "slack", method: "PUT" }))).toMatchObject([{ path: "method" }]);
});
