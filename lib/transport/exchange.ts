import type { Dispatcher } from "undici";
import { classifyError } from "./classify-error";
import type { Connection, Connections } from "./connections";
import { startDeadline } from "./deadline";
import type { Route } from "./dial";
import { type OutboundCode, OutboundError } from "./error-codes";
import { StatusLine } from "./status-line";

const MAX_BODY_BYTES = 64 * 1024;

export interface Post {
  route: Route;
  /** Names and values in turn. */
  headers: string[];
  body: Buffer;
  timeoutMs: number;
  /** Gets the answer's body, which is otherwise dropped. */
  chunks?: Buffer[];
}

export interface Answer {
  status: number;
  retryAfter?: string;
}

/** Rejects with an `OutboundError`, and only when no status came: after that, nothing that befalls the rest matters. */
export function post(connections: Connections, request: Post): Promise<Answer> {
  return new Promise((resolve, reject) => new Exchange(connections, request, resolve, reject).start());
}

/** undici's raw handler methods, which spare it a controller and a parsed header object for each request. */
class Exchange implements Dispatcher.DispatchHandler {
  private connection: Connection;
  private readonly timer: NodeJS.Timeout;
  private readonly statusLine = new StatusLine();
  private answer?: Answer;
  private answerBegan = false;
  private bodyBytes = 0;
  private ended = false;

  constructor(
    private readonly connections: Connections,
    private readonly request: Post,
    private readonly resolve: (answer: Answer) => void,
    private readonly reject: (error: OutboundError) => void,
  ) {
    this.connection = connections.take(request.route);
    this.timer = startDeadline(request.timeoutMs, () => this.giveUp(this.connection.dial?.timeoutCode ?? "timeout"));
  }

  start(): void {
    const { route, headers, body } = this.request;
    this.connection.client.dispatch({ method: "POST", path: route.destination.path, headers, body }, this);
  }

  onConnect(): void {
    this.statusLine.watch();
  }

  onResponseStarted(): void {
    this.answerBegan = true;
  }

  onHeaders(status: number, headers: Buffer[]): boolean {
    if (status >= 200) this.answer = { status, retryAfter: status >= 300 ? retryAfterIn(headers) : undefined };
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.bodyBytes += chunk.length;
    if (this.bodyBytes > MAX_BODY_BYTES) this.giveUp("invalid_response");
    else this.request.chunks?.push(chunk);
    return true;
  }

  onComplete(): void {
    if (this.ended) return;
    this.connection.reused = true;
    this.connections.release(this.connection);
    this.end("invalid_response");
  }

  onError(error: Error): void {
    if (this.ended) return;
    const code = classifyError(error);
    if (code !== "connection_reset") this.giveUp(code);
    else if (this.answerBegan || this.statusLine.status) this.giveUp("invalid_response");
    else if (this.connection.reused) this.resend();
    else this.giveUp(code);
  }

  /** The receiver closed an idle connection just as it was reused, which says nothing about its health. */
  private resend(): void {
    this.connections.discard(this.connection);
    this.connection = this.connections.open(this.request.route);
    this.start();
  }

  private giveUp(code: OutboundCode): void {
    if (this.ended) return;
    this.end(code);
    this.connections.discard(this.connection);
  }

  private end(codeWithoutAnswer: OutboundCode): void {
    this.ended = true;
    clearTimeout(this.timer);
    this.statusLine.stop();
    const { status } = this.statusLine;
    if (this.answer) this.resolve(this.answer);
    else if (status) this.resolve({ status });
    else this.reject(new OutboundError(codeWithoutAnswer));
  }
}

function retryAfterIn(headers: Buffer[]): string | undefined {
  const at = headers.findIndex((name, index) => index % 2 === 0 && name.toString().toLowerCase() === "retry-after");
  return at < 0 ? undefined : headers[at + 1]?.toString().trim();
}
