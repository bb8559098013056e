import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, createServer as createSocketServer, type Server, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { SMTPServer } from "smtp-server";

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
  const web = Object.entries(BEHAVIOURS).map(async ([kind, how]) => [kind, await listen("http", webServer(how))]);
  const others = { smtp: await listen("smtp", mailServer()), mqtt: await listen("mqtt", createSocketServer(broker)) };
  return { ...Object.fromEntries(await Promise.all(web)), ...others };
}

async function listen(scheme: string, server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`;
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

/** By the type of a packet: the answer to CONNECT in MQTT 5, to PUBLISH, whose id follows its topic, and to PINGREQ. */
const ANSWERS: Record<number, (body: Buffer) => number[]> = {
  1: () => [0x20, 3, 0, 0, 0],
  3: (body) => [0x40, 2, ...body.subarray(2 + 256 * (body[0] ?? 0) + (body[1] ?? 0)).subarray(0, 2)],
  12: () => [0xd0, 0],
};

/** A broker that takes every message, and keeps none. It speaks only as much as Tierhook needs. */
function broker(socket: Socket): void {
  let unread = Buffer.alloc(0);
  socket.on("error", () => socket.destroy());
  socket.on("data", (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    for (;;) {
      // A packet's length has seven bits in each byte, the lowest first. Its last byte is below 128.
      const start = unread.findIndex((byte, at) => at > 0 && byte < 128) + 1;
      const end = start + unread.subarray(1, start).reduceRight((length, byte) => length * 128 + (byte % 128), 0);
      if (start === 0 || unread.length < end) return;
      socket.write(Buffer.from(ANSWERS[unread.readUInt8(0) >> 4]?.(unread.subarray(start, end)) ?? []));
      unread = unread.subarray(end);
    }
  });
}
