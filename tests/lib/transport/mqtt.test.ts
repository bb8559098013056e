import { pbkdf2Sync } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { connectAsync } from "mqtt";
import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "@/lib/base/settings";
import { targetProblems } from "@/lib/transport/check-target";
import { explainFailure } from "@/lib/transport/explain-failure";
import { DELETION, stored } from "@/tests/lib/payload/support";
import { listenBroker } from "@/tests/support/broker";
import { failed, listen, makeCa, startEventSender, targetOf } from "./support";

const DELIVERED = { delivered: true, latency_ms: expect.any(Number) };
const AUTH = { mode: "basic", username: "nas", password: "open sesame" };

async function startBroker(options?) {
  const broker = await listenBroker(options);
  onTestFinished(() => broker.close());
  return broker;
}

async function subscribe({ url }) {
  const client = await connectAsync(url, { reconnectPeriod: 0 });
  onTestFinished(() => client.endAsync(true));
  const messages = [];
  client.on("error", () => {});
  client.on("message", (topic, payload, { retain }) => messages.push({ topic, body: String(payload), retain }));
  await client.subscribeAsync("#", { qos: 1 });
  return messages;
}

const logins = ({ log }) => log.filter((line) => / connected from .* as tierhook/.test(line));

test("the envelope and a template go at QoS 1 on one connection, and are retained on request", async () => {
  const broker = await startBroker();
  const send = startEventSender();
  const url = `${broker.url}/home/caf%C3%A9/{{ event }}`;
  const template = { format: "template", template: "{{ message.title }}", content_type: "text/plain" };
  const passing = Array.from({ length: 30 }, () => send(targetOf(url, template), stored("sync.started")));
  expect(await Promise.all(passing)).toEqual(Array(30).fill(DELIVERED));
  expect(await send(targetOf(url, { retain: true }), DELETION)).toEqual(DELIVERED);

  const messages = await subscribe(broker);
  await expect.poll(() => messages).toMatchObject([{ topic: "home/café/deletion.blocked", retain: true }]);
  expect(JSON.parse(messages[0].body)).toMatchObject({ event: "deletion.blocked", data: JSON.parse(DELETION.data) });
  expect(broker.published.map(({ qos }) => qos)).toEqual(Array(31).fill(1));
  expect(logins(broker)).toEqual([expect.stringContaining("(p5,")]);
  await send.close();
  await expect.poll(() => broker.log.join("\n")).toMatch(/Client tierhook\w+ disconnected\./);
});

test("a value never adds a level or a wildcard", async () => {
  const broker = await startBroker();
  const [messages, send] = [await subscribe(broker), startEventSender()];
  const topics = {
    "@everyone <b>[x](y)\nz": "@everyone <b>[x](y)_z",
    "a/+/#?b=%2F": "a____?b=%2F",
    "$SYS\0\uffff\ud83d": "_SYS__\ufffd",
    "..": "..",
  };
  for (const path of Object.keys(topics)) {
    expect(await send(targetOf(`${broker.url}/{{ data.path }}/end`), stored("file.uploaded", { path }))).toEqual(
      DELIVERED,
    );
  }
  await expect
    .poll(() => messages.map(({ topic }) => topic))
    .toEqual(Object.values(topics).map((level) => `${level}/end`));
  const empty = await send(targetOf(`${broker.url}/{{ data.path }}`), stored("file.uploaded"));
  expect(empty).toMatchObject({ error_code: "mqtt_topic_invalid", retry: false, countsForBreaker: false });
});

test.each([
  ["declines", (socket) => socket.end(Buffer.from([0x20, 2, 0, 1]))],
  ["hangs up on", (socket) => socket.destroy()],
])("a broker that %s version 5 gets 3.1.1", async (_, decline) => {
  const broker = await startBroker();
  const old = createServer(async (socket) => {
    let hello = Buffer.alloc(0);
    while (hello.length < 9) hello = Buffer.concat([hello, ...(await once(socket, "data"))]);
    if (hello[8] === 5) return decline(socket);
    const onward = connect(broker.port, "127.0.0.1").on("error", () => {});
    onward.write(hello);
    socket.pipe(onward).pipe(socket);
  });
  expect(await startEventSender()(targetOf(`mqtt://127.0.0.1:${await listen(old)}/a`))).toEqual(DELIVERED);
  await expect.poll(() => logins(broker)).toEqual([expect.stringContaining("(p2,")]);
});

test("a broker's refusals are told in words", async () => {
  const salt = Buffer.alloc(12, "salt");
  const hash = pbkdf2Sync(AUTH.password, salt, 101, 64, "sha512");
  const { url } = await startBroker({
    config: "password_file passwords\nacl_file acl\nretain_available false\nmax_packet_size 5000",
    files: {
      passwords: `nas:$7$101$${salt.toString("base64")}$${hash.toString("base64")}\n`,
      acl: "user nas\ntopic write home/#\n",
    },
  });
  const send = startEventSender();
  const refusal = async (topic, fields, event?) => {
    const outcome = await send(targetOf(`${url}/${topic}`, { auth: AUTH, ...fields }), event);
    expect(outcome).toMatchObject({ category: "broker_refused", retry: false });
    return [explainFailure(outcome).cause, outcome.countsForBreaker];
  };
  expect([
    await refusal("home/a", { auth: { ...AUTH, password: "wrong" } }),
    await refusal("work/a", {}),
    await refusal("home/a", { retain: true }),
    await refusal("home/a", {}, stored("other", { text: "x".repeat(5000) })),
  ]).toEqual([
    ["The broker refused the login (MQTT 135).", true],
    ["The broker does not let this user publish to the topic (MQTT 135).", true],
    ["The broker does not keep retained messages (MQTT 154).", true],
    ["The message is too large for the broker (MQTT 149).", false],
  ]);
  expect(await send(targetOf(`${url}/home/a`, { auth: AUTH }))).toEqual(DELIVERED);
});

test("a message past Mosquitto's message_size_limit is too large, and those beside it arrive", async () => {
  const broker = await startBroker({ config: "allow_anonymous true\nmessage_size_limit 2000" });
  const [target, send] = [targetOf(`${broker.url}/a`), startEventSender()];
  const outcomes = await Promise.all([1, 5000, 1].map((size) => send(target, stored("a", { text: "x".repeat(size) }))));
  expect(outcomes).toMatchObject([
    DELIVERED,
    { error_code: "mqtt_too_large", status: 149, retry: false, countsForBreaker: false },
    DELIVERED,
  ]);
  expect(logins(broker)).toHaveLength(1);
});

test.each([
  [149, { error_code: "mqtt_too_large", retry: false }],
  [135, { error_code: "mqtt_topic_denied", retry: false }],
  [139, { error_code: "connection_reset", retry: true }],
])("a broker that hangs up on a message with the reason %i", async (reason, outcome) => {
  const broker = createServer(async (socket) => {
    await once(socket, "data");
    socket.write(Buffer.from([0x20, 3, 0, 0, 0]));
    socket.on("data", (packet) => packet[0] >> 4 === 3 && socket.end(Buffer.from([0xe0, 2, reason, 0])));
  });
  expect(await startEventSender()(targetOf(`mqtt://127.0.0.1:${await listen(broker)}/a`))).toMatchObject(outcome);
});

test("mqtts takes a private CA and a client certificate, and the egress rules hold", async () => {
  const ca = makeCa();
  const { port, url } = await startBroker({
    config: "cafile ca\ncertfile cert\nkeyfile key\nrequire_certificate true\nuse_identity_as_username true",
    files: { ...ca.issue(), ca: ca.pem },
  });
  const send = startEventSender({ TIERHOOK_REQUIRE_HTTPS: "true" });
  const secure = (fields?) => targetOf(`mqtts://127.0.0.1:${port}/a`, fields);
  const whole = secure({ ca_cert: ca.pem, client_cert: ca.issue() });
  expect(await send(targetOf(`${url}/a`))).toEqual(failed("egress_denied", "https_required"));
  expect(await send(secure())).toEqual(failed("network_error", "tls_untrusted"));
  expect((await send(secure({ ca_cert: ca.pem }))).error_code).toMatch(/^(tls_client_cert_refused|connection_reset)$/);
  expect(await send(whole)).toEqual(DELIVERED);
  expect(await send(whole, DELETION, { allowPrivateAddresses: false })).toEqual(
    failed("egress_denied", "address_private"),
  );
});

test("what the broker has not acknowledged fails, and the library does not send it later", async () => {
  const broker = await startBroker();
  const send = startEventSender();
  const to = (topic, fields?) => send(targetOf(`${broker.url}/${topic}`, fields));
  expect(await to("first")).toEqual(DELIVERED);
  broker.signal("SIGSTOP");
  const dropped = to("dropped");
  expect(await to("late", { name: "other", timeout_seconds: 0.2 })).toEqual(failed("network_error", "timeout"));
  await broker.kill();
  expect(await dropped).toEqual(failed("network_error", "connection_reset"));
  expect(await to("refused")).toEqual(failed("network_error", "connection_refused"));
  await broker.start();
  expect(await to("last")).toEqual(DELIVERED);
  await expect.poll(() => broker.published.map(({ topic }) => topic)).toEqual(["first", "last"]);
});

test("a port that speaks something else is named as that", async () => {
  const port = await listen(
    createServer((socket) => socket.resume().end("HTTP/1.1 400 Bad Request\r\n\r\n".repeat(9))),
  );
  expect(await startEventSender()(targetOf(`mqtt://127.0.0.1:${port}/a`))).toEqual(
    failed("network_error", "mqtt_not_spoken"),
  );
});

test.each(["", "/", "/a/+", "/a/#", "/a/%23", "/a?qos=2", "/a%00"])("the topic %j cannot be saved", (path) => {
  const paths = (url, fields?) =>
    targetProblems(targetOf(url, fields), readSettings({})).map((problem) => problem.path);
  expect(paths(`mqtt://broker.test${path}`, { format: "ntfy" })).toEqual(["url", "format"]);
  expect(paths("mqtt://broker.test/a/{{ event | replace: '.', '+' }}")).toEqual([]);
});
