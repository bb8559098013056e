import { type Dispatcher, errors } from "undici";
import { afterIo } from "@/lib/base/abreast";
import { startDeadline, withinTime } from "../deadline";
import { classifyError, type OutboundCode, OutboundError } from "../error-codes";
import type { Connection, Connections } from "./connections";
import { type ChooseWay, type HttpRoute, proxyHeaders } from "./proxy";

const MAX_BODY_BYTES = 64 * 1024;

const UNDICI_CODES: Record<string, OutboundCode> = {
  UND_ERR_SOCKET: "connection_reset",
  UND_ERR_HEADERS_OVERFLOW: "invalid_response",
  UND_ERR_INVALID_ARG: "invalid_request",
  UND_ERR_NOT_SUPPORTED: "invalid_request",
  UND_ERR_DESTROYED: "interrupted",
};

export interface Post {
  route: HttpRoute;
  method: string;
  /** Names and values in turn. */
  headers: string[];
  body: Buffer;
  /** As `performance.now()` counts. */
  deadline: number;
  /** Asks for the answer's headers and body, which are otherwise dropped. */
  keep?: boolean;
}

export interface HttpAnswer {
  status: number;
  retryAfter?: string;
  kept?: { headers: Record<string, string>; body: Buffer[] };
}

/** The body of an answer that was kept. */
export function textOf({ kept }: HttpAnswer): string {
  return Buffer.concat(kept?.body ?? []).toString();
}

/** Rejects with an `OutboundError`, and only when no status came. A fault after the status changes nothing. */
export function post(connections: Connections, request: Post): Promise<HttpAnswer> {
  return connections.chooseWay
    ? postByWay(connections, request, connections.chooseWay)
    : postOnRoute(connections, request);
}

async function postByWay(connections: Connections, request: Post, chooseWay: ChooseWay): Promise<HttpAnswer> {
  const route = await withinTime(chooseWay(request.route), request.deadline - performance.now(), "dns_failed");
  const { proxy, destination } = route;
  if (!proxy || destination.secure) return postOnRoute(connections, { ...request, route });

  // With no tunnel, the proxy reads the request itself.
  const whole = { ...route, destination: { ...destination, path: destination.origin + destination.path } };
  const headers = [...request.headers, ...proxyHeaders(proxy)];
  const answer = await postOnRoute(connections, { ...request, route: whole, headers, keep: true });
  // tinyproxy refuses a wrong password as a receiver would, but under its own name.
  const isTinyproxy = answer.status === 401 && /tinyproxy/i.test(answer.kept?.headers["www-authenticate"] ?? "");
  if (answer.status === 407 || isTinyproxy) throw new OutboundError("proxy_login_refused");
  return answer;
}

function postOnRoute(connections: Connections, request: Post, isRepeat = false): Promise<HttpAnswer> {
  return new Promise((resolve, reject) => {
    new Exchange(connections, request, (result) => {
      if (typeof result === "object") return resolve(result);
      if (result !== "stale") return reject(new OutboundError(result));
      if (isRepeat) return reject(new OutboundError("connection_reset"));
      // The receiver closed an idle connection just as it was reused, which says nothing about its health.
      connections.closeIdle(request.route.destination.origin);
      resolve(postOnRoute(connections, request, true));
    });
  });
}

type Fault = OutboundCode | "stale";

/** One request and its answer, through undici's raw handler methods, which cost the least. */
class Exchange implements Dispatcher.DispatchHandler {
  readonly #timer: NodeJS.Timeout;
  readonly #connection: Connection;
  #stage: "connecting" | "sent" | "answering" = "connecting";
  #answer?: HttpAnswer;
  #bodyBytes = 0;

  constructor(
    private readonly connections: Connections,
    private readonly request: Post,
    /** Undefined once it has been called. */
    private resolve?: (result: HttpAnswer | Fault) => void,
  ) {
    const { route, method, headers, body, deadline } = request;
    this.#connection = connections.take(route);
    this.#timer = startDeadline(deadline - performance.now(), () => this.#expire());
    // `blocking` is for pipelining, and has undici look at its queue once more.
    this.#connection.client.dispatch({ method, path: route.destination.path, headers, body, blocking: false }, this);
  }

  #expire(): void {
    const unconnected = this.#connection.resolving ? "dns_failed" : "connect_timeout";
    this.#end(this.#stage === "connecting" ? unconnected : "timeout");
  }

  onConnect(): void {
    this.#stage = "sent";
    this.#connection.statusLine.expect();
  }

  onResponseStarted(): void {
    this.#stage = "answering";
  }

  onHeaders(status: number, raw: Buffer[]): boolean {
    if (status < 200) return true;
    const named = this.request.keep || status >= 300 ? byName(raw) : undefined;
    const kept = this.request.keep && named ? { headers: named, body: [] } : undefined;
    this.#answer = { status, retryAfter: named?.["retry-after"], kept };
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#bodyBytes += chunk.length;
    if (this.#bodyBytes > MAX_BODY_BYTES) this.#end("invalid_response");
    else this.#answer?.kept?.body.push(Buffer.from(chunk));
    return true;
  }

  onComplete(): void {
    // undici then polls once more before it reuses the connection, and so sees a receiver that has hung up unannounced.
    void afterIo().then(() => this.#end());
  }

  onError(error: Error): void {
    const code = codeOf(error);
    // An `OutboundError` comes from dialling. Any other reset before the request was sent hit an idle connection.
    if (code !== "connection_reset" || error instanceof OutboundError) this.#end(code);
    else if (this.#stage === "answering") this.#end("invalid_response");
    else this.#end(this.#stage === "connecting" || this.#connection.statusLine.requests > 1 ? "stale" : code);
  }

  #end(fault?: Fault): void {
    const resolve = this.resolve;
    if (!resolve) return;
    this.resolve = undefined;
    clearTimeout(this.#timer);
    const status = this.#stage !== "connecting" && this.#connection.statusLine.status;
    if (fault) this.connections.end(this.#connection);
    else this.connections.giveBack(this.#connection);
    resolve(this.#answer ?? (status ? { status } : (fault ?? "invalid_response")));
  }
}

function codeOf(error: Error): OutboundCode {
  if (error instanceof errors.HTTPParserError) return "invalid_response";
  return UNDICI_CODES[String((error as NodeJS.ErrnoException).code)] ?? classifyError(error);
}

/** Of a header that comes twice, the first counts. */
function byName(raw: Buffer[]): Record<string, string> {
  const headers: Record<string, string> = Object.create(null);
  for (let at = 0; at < raw.length; at += 2) headers[String(raw[at]).toLowerCase()] ??= String(raw[at + 1]).trim();
  return headers;
}
