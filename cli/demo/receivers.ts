import { randomInt } from "node:crypto";
import { createServer } from "node:http";
import { createServer as createSocketServer, type Server, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { generate, type Packet, parser } from "mqtt-packet";
import { SMTPServer } from "smtp-server";
import { listen } from "../processes/listen";

/** How a receiver answers a body: with a status after a delay, or, with no status, by dropping the connection. */
export type Behaviour = (body: string) => { status?: number; latency_ms: number };

export const BEHAVIOURS = {
  healthy: () => ({ status: 200, latency_ms: randomInt(4, 22) + (Math.random() < 0.08 ? randomInt(20, 90) : 0) }),
  slow: () => ({ status: 200, latency_ms: randomInt(500, 1400) + (Math.random() < 0.1 ? randomInt(800, 2500) : 0) }),
  flaky: () => ({ status: Math.random() < 0.25 ? 503 : 200, latency_ms: randomInt(60, 420) }),
  picky: (body) => ({ status: body.includes(".xcf") ? 422 : 202, latency_ms: randomInt(30, 160) }),
  down: () => ({ latency_ms: randomInt(1, 4) }),
} satisfies Record<string, Behaviour>;

export type Kind = keyof typeof BEHAVIOURS | "smtp" | "mqtt";

/** Starts a receiver of each kind on loopback, and gives their URLs. They end with the process. */
export async function startReceivers(): Promise<Record<Kind, string>> {
  const web = Object.entries(BEHAVIOURS).map(async ([kind, how]) => [kind, await urlOf("http", webServer(how))]);
  const others = { smtp: await urlOf("smtp", mailServer()), mqtt: await urlOf("mqtt", createSocketServer(broker)) };
  return { ...Object.fromEntries(await Promise.all(web)), ...others };
}

async function urlOf(scheme: string, server: Server): Promise<string> {
  return `${scheme}://127.0.0.1:${(await listen(server, 0, "127.0.0.1")).port}`;
}

function webServer(behaviour: Behaviour): Server {
  return createServer(async (request, response) => {
    const { status, latency_ms } = behaviour(await text(request).catch(() => ""));
    await sleep(latency_ms);
    if (status) response.writeHead(status).end();
    else request.socket.destroy();
  });
}

/** Takes every mail, and keeps none. */
function mailServer(): Server {
  const smtp = new SMTPServer({
    disabledCommands: ["AUTH", "STARTTLS"],
    disableReverseLookup: true,
    onData: (mail, _session, done) => void mail.on("end", () => done()).resume(),
  });
  smtp.on("error", () => {});
  return smtp.server;
}

/** A broker that takes every message, and keeps none. It speaks only as much as Tierhook needs. */
function broker(socket: Socket): void {
  const version = { protocolVersion: 5 };
  const answer = (packet: Packet): boolean => socket.write(generate(packet, version));
  const packets = parser(version).on("packet", ({ cmd, messageId }) => {
    if (cmd === "connect") answer({ cmd: "connack", reasonCode: 0, sessionPresent: false });
    if (cmd === "publish" && messageId) answer({ cmd: "puback", messageId });
    if (cmd === "pingreq") answer({ cmd: "pingresp" });
  });
  packets.on("error", () => socket.destroy());
  socket.on("error", () => socket.destroy()).on("data", (chunk: Buffer) => packets.parse(chunk));
}
