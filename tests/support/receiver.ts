import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/**
 * A webhook receiver on loopback. `respond(request, response)` returns a status, or nothing when it
 * answers (or hangs) by itself; a test may replace it at any time.
 */
export async function listenReceiver(respond = () => 200, port = 0) {
  const server = createServer(async (incoming, response) => {
    const raw = await buffer(incoming).catch(() => null);
    if (!raw) return;
    const request = {
      path: incoming.url,
      headers: incoming.headers,
      id: incoming.headers["webhook-id"],
      at: Date.now(),
      raw,
      text: raw.toString(),
      get json() {
        return JSON.parse(this.text);
      },
    };
    receiver.requests.push(request);
    const status = await receiver.respond(request, response);
    if (typeof status === "number") response.writeHead(status).end();
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const receiver = {
    server,
    respond,
    url: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    /** The event ids that arrived, in order; with a path, only those sent to it. */
    ids: (path?) => receiver.requests.filter((request) => !path || request.path === path).map(({ id }) => id),
    async close() {
      if (!server.listening) return;
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
  return receiver;
}

/** Targets from `{name: fields}`. Each takes every event at the receiver's path `/<name>`. */
export function targetsAt({ url }, fieldsByName) {
  return Object.entries(fieldsByName).map(([name, fields]) => ({
    name,
    url: `${url}/${name}`,
    events: ["*"],
    ...fields,
  }));
}
