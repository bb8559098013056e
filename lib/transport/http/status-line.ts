import type { Socket } from "node:net";

const MOST_BYTES = 64 * 1024;
const STATUS_LINE = /^\s*HTTP\/\d(?:\.\d)?[ \t]+([1-5]\d\d)(?!\d)/i;
const END_OF_HEAD = /\r?\n\r?\n/;

/**
 * Reads the status of an answer from the socket itself. undici gives none unless every header is valid too,
 * and a small device that has taken an event must not get it again for a stray byte in a cookie.
 */
export class StatusLine {
  status?: number;
  /** How many requests the socket has been given. */
  requests = 0;
  /** Undefined while no status is awaited. */
  #unread?: string;

  /** Each chunk comes here just before undici parses it. */
  watch(socket: Socket): void {
    this.requests = 0;
    socket.on("data", (chunk: Buffer) => this.#read(chunk));
  }

  /** A request is about to be written. */
  expect(): void {
    this.requests++;
    this.status = undefined;
    this.#unread = "";
  }

  #read(chunk: Buffer): void {
    if (this.#unread === undefined) return;
    let text = this.#unread + chunk.toString("latin1");
    for (let line = STATUS_LINE.exec(text); line; line = STATUS_LINE.exec(text)) {
      const status = Number(line[1]);
      if (status >= 200) {
        this.status = status;
        break;
      }
      // undici hangs up on a `100 Continue` that it did not ask for, but waits on after a 102. So make it one.
      const lastDigit = chunk.length - text.length + line[0].length - 1;
      if (status === 100 && lastDigit >= 0) chunk.write("2", lastDigit);
      const end = END_OF_HEAD.exec(text);
      if (!end) break;
      text = text.slice(end.index + end[0].length);
    }
    this.#unread = this.status || text.length > MOST_BYTES ? undefined : text;
  }
}
