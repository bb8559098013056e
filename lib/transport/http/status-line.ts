import { subscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";

const MOST_BYTES = 64 * 1024;
const STATUS_LINE = /^\s*HTTP\/\d(?:\.\d)?[ \t]+([1-5]\d\d)(?!\d)/i;
const END_OF_HEAD = /\r?\n\r?\n/;

const usedSockets = new WeakSet<Socket>();

/** undici calls a handler's `onConnect` and then, in the same tick, tells this channel which socket it writes to. */
let onSocket: ((socket: Socket) => void) | undefined;
subscribe("undici:client:sendHeaders", (message) => {
  onSocket?.((message as { socket: Socket }).socket);
  onSocket = undefined;
});

/**
 * Reads the status of an answer from the socket itself. undici gives none unless every header is valid too,
 * and a small device that has taken an event must not get it again for a stray byte in a cookie.
 */
export class StatusLine {
  status?: number;
  /** Whether the socket has carried a request before this one. */
  reused = false;
  #unread = "";
  #socket?: Socket;

  /** Call it from `onConnect`. */
  watch(): void {
    onSocket = (socket) => {
      this.stop();
      this.reused = usedSockets.has(socket);
      usedSockets.add(socket);
      this.#socket = socket.on("data", this.#read);
    };
  }

  stop(): void {
    this.#socket?.off("data", this.#read);
    this.#unread = "";
  }

  /** Each chunk comes here just before undici parses it. */
  readonly #read = (chunk: Buffer): void => {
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
    if (this.status || text.length > MOST_BYTES) this.stop();
    else this.#unread = text;
  };
}
