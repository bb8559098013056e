// A mail server and a broker that take everything and keep nothing. They speak only as much as Tierhook needs.
import type { Socket } from "node:net";
import { createInterface } from "node:readline";

function smtp(socket: Socket): void {
  let inMail = false;
  socket.write("220 demo\r\n");
  createInterface({ input: socket, crlfDelay: Infinity })
    .on("error", () => socket.destroy())
    .on("line", (line) => {
      if (inMail && line !== ".") return;
      inMail = line === "DATA";
      if (line === "QUIT") socket.end("221 Bye\r\n");
      else socket.write(inMail ? "354 Go on\r\n" : "250 OK\r\n");
    });
}

/** By the type of a packet: the answer to CONNECT in MQTT 5, to PUBLISH, whose id follows its topic, and to PINGREQ. */
const ANSWERS: Record<number, (body: Buffer) => number[]> = {
  1: () => [0x20, 3, 0, 0, 0],
  3: (body) => [0x40, 2, ...body.subarray(2 + 256 * (body[0] ?? 0) + (body[1] ?? 0)).subarray(0, 2)],
  12: () => [0xd0, 0],
};

function mqtt(socket: Socket): void {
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

/** By their URL's scheme. */
export const SINKS = { smtp, mqtt };
