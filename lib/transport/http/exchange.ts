import { type Dispatcher, errors } from "undici";
import { afterIo } from "@/lib/base/abreast";
import { getOrAdd } from "@/lib/base/memoize";
import { startDeadline, withinTime } from "../deadline";
import { classifyError, type OutboundCode, OutboundError } from "../error-codes";
import type { Session } from "../transport";
import { Connection } from "./connection";
import { type HttpRoute, proxyHeaders, waysOut } from "./proxy";

const MAX_BODY_BYTES = 64 * 1024;

const UNDICI_CODES: Record<string, OutboundCode> = {
  UND_ERR_SOCKET: "connection_reset",
  UND_ERR_HEADERS_OVERFLOW: "invalid_response",
  UND_ERR_INVALID_ARG: "invalid_request",
  UND_ERR_NOT_SUPPORTED: "invalid_request",
  UND_ERR_DESTROYED: "interrupted",
};

export interface HttpRequest {
  route: HttpRoute;
  method: string;
  /** Each name is followed by its value. */
  headers: string[];
  body: Buffer;
  /** As `performance.now()` counts. */
  deadline: number;
}

export interface HttpAnswer {
  status: number;
  /** Each name is followed by its value. Like the body, they stay bytes until someone asks for them. */
  headers: Buffer[];
  body: Buffer[];
}

/** Rejects with an `OutboundError`, and only when no status came. A fault after the status changes nothing. */
export type Post = (request: HttpRequest) => Promise<HttpAnswer>;

/** Keeps connections for reuse. There is no cap, so a request never waits behind another target's: each lane limits its own. */
export function createPost(session: Session): Post {
  const idleByRoute = new Map<string, Connection[]>();

  function post(request: HttpRequest, isRepeat = false): Promise<HttpAnswer> {
    return new Promise((resolve, reject) => {
      const { route } = request;
      const idle = getOrAdd(idleByRoute, route.key, () => []);
      // The one that was used last is used next, so that the spare ones time out.
      new Exchange(idle.pop() ?? new Connection(session, route, idle), request, (result) => {
        if (typeof result === "object") return resolve(result);
        if (result !== "stale") return reject(new OutboundError(result));
        if (isRepeat) return reject(new OutboundError("connection_reset"));
        // The receiver closed an idle connection just as it was reused, which says nothing about its health.
        session.connections.retire(route.destination.origin);
        resolve(post(request, true));
      });
    });
  }

  const chooseWay = waysOut(session, session.settings);
  if (!chooseWay) return post;
  return async (request) => {
    const route = await withinTime(chooseWay(request.route), request.deadline - performance.now(), "dns_failed");
    const { proxy, destination } = route;
    if (!proxy || destination.secure) return post({ ...request, route });

    // With no tunnel, the proxy reads the request itself.
    const whole = { ...route, destination: { ...destination, path: destination.origin + destination.path } };
    const answer = await post({ ...request, route: whole, headers: [...request.headers, ...proxyHeaders(proxy)] });
    // tinyproxy refuses a wrong password as a receiver would, but under its own name.
    const isTinyproxy = answer.status === 401 && /tinyproxy/i.test(headersOf(answer)["www-authenticate"] ?? "");
    if (answer.status === 407 || isTinyproxy) throw new OutboundError("proxy_login_refused");
    return answer;
  };
}

type Fault = OutboundCode | "stale";

/** One request and its answer, through undici's raw handler methods, which cost the least. */
class Exchange implements Dispatcher.DispatchHandler {
  readonly #timer: NodeJS.Timeout;
  #stage: "connecting" | "sent" | "answering" = "connecting";
  #answer?: HttpAnswer;
  #bodyBytes = 0;

  constructor(
    private readonly connection: Connection,
    { route, method, headers, body, deadline }: HttpRequest,
    /** Undefined once it has been called. */
    private resolve?: (result: HttpAnswer | Fault) => void,
  ) {
    this.#timer = startDeadline(deadline - performance.now(), () => this.#expire());
    // `blocking` is for pipelining, and has undici look at its queue once more.
    this.connection.client.dispatch({ method, path: route.destination.path, headers, body, blocking: false }, this);
  }

  #expire(): void {
    const unconnected = this.connection.resolving ? "dns_failed" : "connect_timeout";
    this.#end(this.#stage === "connecting" ? unconnected : "timeout");
  }

  onConnect(): void {
    this.#stage = "sent";
    this.connection.statusLine.expect();
  }

  onResponseStarted(): void {
    this.#stage = "answering";
  }

  onHeaders(status: number, headers: Buffer[]): boolean {
    if (status >= 200) this.#answer = { status, headers, body: [] };
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#bodyBytes += chunk.length;
    if (this.#bodyBytes > MAX_BODY_BYTES) this.#end("invalid_response");
    else this.#answer?.body.push(Buffer.from(chunk));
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
    else this.#end(this.#stage === "connecting" || this.connection.statusLine.requests > 1 ? "stale" : code);
  }

  #end(fault?: Fault): void {
    const resolve = this.resolve;
    if (!resolve) return;
    this.resolve = undefined;
    clearTimeout(this.#timer);
    const status = this.#stage !== "connecting" && this.connection.statusLine.status;
    if (fault) this.connection.end();
    else this.connection.release();
    resolve(this.#answer ?? (status ? { status, headers: [], body: [] } : (fault ?? "invalid_response")));
  }
}

function codeOf(error: Error): OutboundCode {
  if (error instanceof errors.HTTPParserError) return "invalid_response";
  return UNDICI_CODES[String((error as NodeJS.ErrnoException).code)] ?? classifyError(error);
}

/** By their names in lower case. Of a header that comes twice, the first counts. */
export function headersOf({ headers: raw }: HttpAnswer): Record<string, string> {
  const headers: Record<string, string> = Object.create(null);
  for (let at = 0; at < raw.length; at += 2) headers[String(raw[at]).toLowerCase()] ??= String(raw[at + 1]).trim();
  return headers;
}

export function textOf({ body }: HttpAnswer): string {
  return Buffer.concat(body).toString();
}
