import { once } from "node:events";
import { createServer as createHttpsServer } from "node:https";
import { Readable } from "node:stream";
import { expect, onTestFinished } from "vitest";
import { readSettings } from "@/lib/base/settings";
import { standaloneTarget } from "@/lib/config/fields";
import { renderRequest } from "@/lib/payload/render";
import { createSender } from "@/lib/transport/sender";
import { DELETION } from "@/tests/lib/payload/support";
import { makeCaIn } from "@/tests/support/certificates";
import { tempDir } from "@/tests/support/temp-dir";

export const WHSEC = `whsec_${Buffer.alloc(32, "new").toString("base64")}`;

export function targetOf(url, fields = {}) {
  return standaloneTarget({ name: "hook", url, events: ["*"], ...fields });
}

/** `send(target, options)` on a sender that ends with the test. */
export function startSender(env = {}, resolve?) {
  const sender = createSender(readSettings(env), resolve);
  onTestFinished(() => sender.close());
  const send = (target, { body = '{"a":1}', url = target.url, ...options } = {}) =>
    sender.send(
      target,
      { url, contentType: "application/json", body },
      { id: "evt_1", now: Date.now(), allowPrivateAddresses: true, ...options },
    );
  return Object.assign(send, { close: sender.close });
}

/** `send(target, event, options)`: renders the event as a worker would, and sends it. */
export function startEventSender(env = {}) {
  const sender = createSender(readSettings(env));
  onTestFinished(() => sender.close());
  const send = (target, event = DELETION, { attempt = 1, now = Date.now(), ...options } = {}) => {
    const request = renderRequest([{ event, attempt }], target, { schemaVersion: 1, now, pathKey: Buffer.alloc(32) });
    return sender.send(target, request, { id: event.event_id, now, allowPrivateAddresses: true, ...options });
  };
  return Object.assign(send, { close: sender.close });
}

export const toLoopback = async () => [{ address: "127.0.0.1", family: 4 }];

export function failed(category, error_code) {
  const retry = category !== "egress_denied";
  return { latency_ms: expect.any(Number), delivered: false, category, error_code, retry, countsForBreaker: retry };
}

/** Counts the connections that a server has had, and holds those still open. */
export function watchSockets(server) {
  const sockets = { total: 0, open: new Set() };
  server.on("connection", (socket) => {
    sockets.total++;
    sockets.open.add(socket);
    socket.on("close", () => sockets.open.delete(socket)).on("error", () => {});
  });
  return sockets;
}

/** Listens on loopback until the test ends, and gives the port. */
export async function listen(server, host = "127.0.0.1") {
  const sockets = watchSockets(server);
  await once(server.listen(0, host), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets.open) socket.destroy();
  });
  return server.address().port;
}

export { newKey } from "@/tests/support/certificates";

export const makeCa = () => makeCaIn(tempDir());

/** Answers 200 over TLS, and notes who called and under what name. */
export async function startTlsReceiver(options) {
  const requests = [];
  const server = createHttpsServer(options, (request, response) => {
    const { socket, headers } = request;
    requests.push({ client: socket.getPeerCertificate().subject?.CN, servername: socket.servername, headers });
    request.resume().on("end", () => response.end());
  });
  const port = await listen(server);
  return { requests, port, url: `https://127.0.0.1:${port}` };
}

export function answerWithoutEnd(_request, response) {
  const body = new Readable({ read: () => body.push(Buffer.alloc(4096)) });
  body.pipe(response);
}

/** A receiver's answer that ends, with `socket[end]()`, each connection that brings a second request. */
export function dropReused(end) {
  const used = new WeakSet();
  return (_request, { socket }) => {
    if (used.has(socket)) return void socket[end]();
    used.add(socket);
    return 200;
  };
}
