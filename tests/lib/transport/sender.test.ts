import { createServer } from "node:net";
import { afterEach, expect, test, vi } from "vitest";
import { VERSION } from "@/lib/base/version";
import { CATEGORIES } from "@/lib/events/delivery";
import { explainFailure } from "@/lib/transport/explain-failure";
import { startReceiver } from "@/tests/support/start-receiver";
import { answerWithoutEnd, dropReused, failed, listen, startSender, targetOf, watchSockets } from "./support";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

/** A server that does `react(socket)` when a request's bytes come. */
async function rawServer(react) {
  return `http://127.0.0.1:${await listen(createServer((socket) => socket.once("data", () => react(socket))))}`;
}

test("posts the body with its headers, and keeps the connection", async () => {
  const receiver = await startReceiver(() => 202);
  const sockets = watchSockets(receiver.server);
  const send = startSender();
  const target = targetOf(receiver.url, { headers: { "X-Tenant": "caf\u00e9" } });
  for (const id of ["a", "b"]) {
    expect(await send(target, { id, body: '"\u{1f600}"' })).toEqual({
      latency_ms: expect.any(Number),
      delivered: true,
      status: 202,
    });
  }
  expect(receiver.requests[1].json).toBe("\u{1f600}");
  expect(receiver.requests[1].headers).toEqual({
    host: new URL(receiver.url).host,
    connection: "keep-alive",
    "content-type": "application/json",
    "content-length": "6",
    "user-agent": `Tierhook/${VERSION}`,
    "webhook-id": "b",
    "x-tenant": "caf\u00e9",
  });
  expect(sockets.total).toBe(1);
});

test("reports the time that Retry-After asks for, and nothing of the body", async () => {
  const retry_after = "Fri, 01 Jan 2100 00:01:00 GMT";
  const receiver = await startReceiver((_request, response) => {
    response.writeHead(429, { "X-Before": "retry-after", "Retry-After": retry_after }).end("marker");
  });
  expect(await startSender()(targetOf(receiver.url), { now: Date.UTC(2100, 0) })).toEqual({
    latency_ms: expect.any(Number),
    delivered: false,
    category: "http_400",
    status: 429,
    retry: true,
    countsForBreaker: true,
    payloadRefused: false,
    retryAfter: Date.parse(retry_after),
  });
});

test("follows no redirect and uses no proxy", async () => {
  const other = await startReceiver();
  const receiver = await startReceiver((_request, response) => response.writeHead(307, { location: other.url }).end());
  for (const name of ["HTTP_PROXY", "http_proxy", "ALL_PROXY"]) vi.stubEnv(name, other.url);
  for (const name of ["NO_PROXY", "no_proxy"]) vi.stubEnv(name, "");
  expect(await startSender()(targetOf(receiver.url))).toMatchObject({ status: 307 });
  expect(other.requests).toEqual([]);
});

test("a 200 with a body without end is delivered, and its connection closed", async () => {
  const receiver = await startReceiver(answerWithoutEnd);
  const sockets = watchSockets(receiver.server);
  expect(await startSender()(targetOf(receiver.url, { timeout_seconds: 3600 }))).toMatchObject({ status: 200 });
  await expect.poll(() => sockets.open.size).toBe(0);
});

test.each([
  [64 * 1024, 1],
  [64 * 1024 + 1, 2],
])("two answers of %i bytes take %i connections", async (size, connections) => {
  const receiver = await startReceiver((_request, response) => response.end(Buffer.alloc(size)));
  const sockets = watchSockets(receiver.server);
  const send = startSender();
  for (const _ of [1, 2]) expect(await send(targetOf(receiver.url))).toMatchObject({ status: 200 });
  expect(sockets.total).toBe(connections);
});

const HEAD = "HTTP/1.1 201 Created\r\nContent-Length: 100\r\n\r\nsome";

test.each([
  ["stalls", (socket) => socket.write(HEAD)],
  ["is cut short", (socket) => socket.end(HEAD)],
  ["is reset", (socket) => socket.write(HEAD, () => setTimeout(() => socket.resetAndDestroy(), 20))],
  ["is malformed", (socket) => socket.write("HTTP/1.1 201 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n")],
  ["ends with the connection", (socket) => socket.end("HTTP/1.0 201 OK\r\n\r\nbye")],
  ["follows early hints", (socket) => socket.end(`HTTP/1.1 103 Early Hints\r\n\r\n${HEAD}`)],
])("the status decides when the body %s", async (_what, react) => {
  expect(await startSender()(targetOf(await rawServer(react), { timeout_seconds: 1 }))).toMatchObject({ status: 201 });
});

function trickle(socket, text) {
  let sent = 0;
  const timer = setInterval(() => socket.write(text[sent++] ?? "a"), 2);
  socket.setNoDelay().on("close", () => clearInterval(timer));
}

test.each([
  ["a control byte in a cookie", "HTTP/1.1 200 OK\r\nSet-Cookie: a=\x01\r\nContent-Length: 0\r\n\r\n"],
  ["bare line feeds", "HTTP/1.1 200 OK\nServer: esp\n\nok"],
  ["a header without a colon", "HTTP/1.1 200 OK\r\nthanks\r\n\r\n"],
  ["two lengths", "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nok"],
  ["nothing after it", "HTTP/1.0 200"],
  ["small letters", "http/1.1  200 ok\r\n\r\n"],
  ["huge headers", `HTTP/1.1 200 OK\r\nX: ${"a".repeat(70_000)}`],
  ["a 100 Continue before it", "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nX: \0\r\n\r\n"],
])("a 2xx status line with %s is a delivery, after one request", async (_what, answer) => {
  const react = vi.fn((socket) => socket.end(answer));
  expect(await startSender()(targetOf(await rawServer(react)))).toMatchObject({ status: 200 });
  expect(react).toHaveBeenCalledOnce();
});

test("a status line counts when it comes a byte at a time, after a 100 Continue, and its headers never end", async () => {
  const url = await rawServer((socket) => trickle(socket, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nX: "));
  expect(await startSender()(targetOf(url, { timeout_seconds: 2 }))).toMatchObject({ status: 200 });
});

test("each answer on a kept connection has its own status, sloppy or not", async () => {
  const answers = ["200 OK\r\nContent-Length: 0", "503 Busy\r\nX: \x01"];
  const server = createServer((socket) => socket.on("data", () => socket.write(`HTTP/1.1 ${answers.shift()}\r\n\r\n`)));
  const [target, send] = [targetOf(`http://127.0.0.1:${await listen(server)}`), startSender()];
  expect([await send(target), await send(target)]).toMatchObject([{ status: 200 }, { status: 503 }]);
});

test.each([
  ["hangs", "timeout", () => {}],
  ["says only that it goes on", "timeout", (socket) => socket.write("HTTP/1.1 100 Continue\r\n\r\n")],
  ["closes", "connection_reset", (socket) => socket.end()],
  ["resets", "connection_reset", (socket) => socket.resetAndDestroy()],
  ["is no web server", "invalid_response", (socket) => socket.write("SSH-2.0-marker\r\n")],
])("a receiver that %s gives %s, after one request", async (_what, code, react) => {
  const sockets = [];
  const url = await rawServer((socket) => {
    sockets.push(socket);
    react(socket);
  });
  const timeout_seconds = code === "timeout" ? 0.5 : 30;
  expect(await startSender()(targetOf(url, { timeout_seconds }))).toEqual(failed("network_error", code));
  await expect.poll(() => sockets.map(({ destroyed }) => destroyed)).toEqual([true]);
});

test("a closed port is refused, also under a name with several addresses", async () => {
  const receiver = await startReceiver();
  await receiver.close();
  const send = startSender({}, async () => [
    { address: "::1", family: 6 },
    { address: "127.0.0.1", family: 4 },
  ]);
  for (const url of [receiver.url, receiver.url.replace("127.0.0.1", "nas")]) {
    expect(await send(targetOf(url))).toEqual(failed("network_error", "connection_refused"));
  }
});

test("connecting gets five seconds, whatever the time-out", async () => {
  const hello = vi.fn();
  const url = (await rawServer(hello)).replace("http", "https");
  const greeted = new Promise((resolve) => hello.mockImplementation(resolve));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const result = startSender()(targetOf(url, { timeout_seconds: 3600 }));
  await greeted;
  vi.advanceTimersByTime(5000);
  expect(await result).toEqual(failed("network_error", "connect_timeout"));
});

test("a time-out too long for a timer does not fire at once", async () => {
  const receiver = await startReceiver(() => new Promise((resolve) => setTimeout(resolve, 30, 200)));
  expect(await startSender()(targetOf(receiver.url, { timeout_seconds: 1e12 }))).toMatchObject({ status: 200 });
});

test.each(["destroy", "resetAndDestroy"])("a reused connection that meets %s is replaced by a new one", async (end) => {
  const receiver = await startReceiver(dropReused(end));
  const send = startSender();
  const target = targetOf(receiver.url);
  // Three idle connections, all of them stale: the second request must not take another of these.
  await Promise.all([send(target), send(target), send(target)]);
  expect(await send(target, { id: "again" })).toMatchObject({ status: 200 });
  expect(receiver.ids().slice(3)).toEqual(["again", "again"]);
});

test("a reset is resent only once", async () => {
  const receiver = await startReceiver();
  const send = startSender();
  await send(targetOf(receiver.url));
  receiver.respond = (_request, { socket }) => void socket.destroy();
  expect(await send(targetOf(receiver.url))).toEqual(failed("network_error", "connection_reset"));
  expect(receiver.requests).toHaveLength(3);
});

test.each(["end", "resetAndDestroy"])(
  "no request fails when the receiver does %s on each idle connection",
  async (end) => {
    const receiver = await startReceiver();
    const sockets = watchSockets(receiver.server);
    const send = startSender();
    for (let round = 0; round < 30; round++) {
      expect(await send(targetOf(receiver.url))).toMatchObject({ status: 200 });
      for (const socket of sockets.open) socket[end]();
      for (let turn = 0; turn < round % 4; turn++) await new Promise(setImmediate);
    }
  },
);

test("connections that are no longer used are closed", async () => {
  const receiver = await startReceiver((_request, response) => response.setHeader("Keep-Alive", "timeout=3").end());
  receiver.server.keepAliveTimeout = 0;
  const sockets = watchSockets(receiver.server);
  await startSender()(targetOf(receiver.url));
  expect(sockets.open.size).toBe(1);
  await expect.poll(() => sockets.open.size).toBe(0);
});

test("a hanging target does not block another on the same origin, and closing interrupts it", async () => {
  const receiver = await startReceiver(({ path }) => (path === "/hangs" ? undefined : 200));
  const send = startSender();
  const hanging = Array.from({ length: 100 }, () => send(targetOf(`${receiver.url}/hangs`, { timeout_seconds: 3600 })));
  await expect.poll(() => receiver.requests.length).toBe(100);
  expect(await send(targetOf(`${receiver.url}/works`))).toMatchObject({ status: 200 });

  await send.close();
  hanging.push(send(targetOf(receiver.url)));
  expect(await Promise.all(hanging)).toEqual(Array(101).fill(failed("network_error", "interrupted")));
});

test("what cannot be sent is a result too", async () => {
  const receiver = await startReceiver();
  const send = startSender();
  for (const target of [targetOf("ftp://nas"), targetOf(receiver.url, { headers: { "X-A": "a\r\nb" } })]) {
    expect(await send(target)).toEqual(failed("network_error", "invalid_request"));
  }
  expect(receiver.requests).toEqual([]);
});

test("a request that ran out of time while connecting is not sent afterwards", async () => {
  const receiver = await startReceiver();
  const sockets = watchSockets(receiver.server);
  const lookups = [];
  const send = startSender({}, () => new Promise((resolve) => lookups.push(resolve)));
  const target = targetOf(receiver.url.replace("127.0.0.1", "nas"), { timeout_seconds: 0.05 });
  expect(await send(target)).toEqual(failed("network_error", "dns_failed"));
  lookups[0]([{ address: "127.0.0.1", family: 4 }]);
  await expect.poll(() => [sockets.total, sockets.open.size]).toEqual([1, 0]);
  expect(receiver.requests).toEqual([]);
});

test("every category has words of its own, here or in its transport", () => {
  const causes = CATEGORIES.map((category) => explainFailure({ category }).cause);
  expect(new Set([...causes, explainFailure({ category: "unknown" }).cause]).size).toBe(CATEGORIES.length + 1);
});

test.each([50, 400])("each request on a connection has its whole time, and no more than its %i ms", async (lastMs) => {
  const answers = [];
  const receiver = await startReceiver(() => new Promise((resolve) => answers.push(resolve)));
  const sockets = watchSockets(receiver.server);
  const send = startSender();
  const [brief, patient] = [0.2, 0.4].map((timeout_seconds) => targetOf(receiver.url, { timeout_seconds }));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  async function after(ms, target) {
    const result = send(target);
    while (answers.length === 0) await new Promise(setImmediate);
    vi.advanceTimersByTime(ms);
    answers.pop()(200);
    return result;
  }

  for (const _ of [1, 2]) expect(await after(199, brief)).toMatchObject({ status: 200 });
  vi.advanceTimersByTime(300);
  expect(await after(199, brief)).toMatchObject({ status: 200 });
  expect(await after(399, patient)).toMatchObject({ status: 200 });
  expect(await after(10, patient)).toMatchObject({ status: 200 });
  const last = targetOf(receiver.url, { timeout_seconds: lastMs / 1000 });
  expect(await after(lastMs, last)).toEqual(failed("network_error", "timeout"));
  expect(sockets.total).toBe(1);
});
