import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, createServer as createSocketServer } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { between } from "./chance";
import { SINKS } from "./sinks";

/** How a receiver answers a body: with a status after a delay, or, with no status, by dropping the connection. */
export type Behaviour = (body: string) => { status?: number; latency_ms: number };

export const BEHAVIOURS = {
  healthy: () => ({ status: 200, latency_ms: between(4, 22) + (Math.random() < 0.08 ? between(20, 90) : 0) }),
  slow: () => ({ status: 200, latency_ms: between(500, 1400) + (Math.random() < 0.1 ? between(800, 2500) : 0) }),
  flaky: () => ({ status: Math.random() < 0.25 ? 503 : 200, latency_ms: between(60, 420) }),
  picky: (body) => ({ status: body.includes(".xcf") ? 422 : 202, latency_ms: between(30, 160) }),
  down: () => ({ latency_ms: between(1, 4) }),
} satisfies Record<string, Behaviour>;

export type Kind = keyof typeof BEHAVIOURS | keyof typeof SINKS;

/** Starts a receiver of each kind on loopback, and gives their URLs. They end with the process. */
export async function startReceivers(): Promise<Record<Kind, string>> {
  const servers = [
    ...Object.entries(BEHAVIOURS).map(([kind, how]) => ({
      kind,
      scheme: "http",
      server: createServer(answering(how)),
    })),
    ...Object.entries(SINKS).map(([kind, sink]) => ({ kind, scheme: kind, server: createSocketServer(sink) })),
  ];
  const urls = servers.map(async ({ kind, scheme, server }) => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    return [kind, `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`];
  });
  return Object.fromEntries(await Promise.all(urls));
}

function answering(behaviour: Behaviour): RequestListener {
  return async (request, response) => {
    const { status, latency_ms } = behaviour(await text(request).catch(() => ""));
    await sleep(latency_ms);
    if (status) response.writeHead(status).end();
    else request.socket.destroy();
  };
}
