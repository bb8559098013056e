import { type Dispatcher, errors } from "undici";
import { classifyError } from "../classify-error";
import { startDeadline, withinTime } from "../deadline";
import { type OutboundCode, OutboundError } from "../error-codes";
import type { Pools, RoutePool } from "./pools";
import type { ChooseWay, HttpRoute } from "./proxy";
import { StatusLine } from "./status-line";
import { proxyHeaders } from "./tunnel";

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
  timeoutMs: number;
  /** Asks for the answer's headers and body, which are otherwise dropped. */
  keep?: boolean;
}

export interface Answer {
  status: number;
  retryAfter?: string;
  kept?: { headers: Record<string, string>; body: Buffer[] };
}

/** Rejects with an `OutboundError`, and only when no status came. A fault after the status changes nothing. */
export function post(pools: Pools, request: Post): Promise<Answer> {
  return pools.chooseWay ? postByWay(pools, request, pools.chooseWay) : postOnRoute(pools, request);
}

async function postByWay(pools: Pools, request: Post, chooseWay: ChooseWay): Promise<Answer> {
  const deadline = performance.now() + request.timeoutMs;
  const route = await withinTime(chooseWay(request.route), request.timeoutMs, "dns_failed");
  const timeoutMs = deadline - performance.now();
  const { proxy, destination } = route;
  if (!proxy || destination.secure) return postOnRoute(pools, { ...request, route, timeoutMs });

  // With no tunnel, the proxy reads the request itself.
  const whole = { ...route, destination: { ...destination, path: destination.origin + destination.path } };
  const headers = [...request.headers, ...proxyHeaders(proxy)];
  const answer = await postOnRoute(pools, { ...request, route: whole, headers, timeoutMs, keep: true });
  // tinyproxy refuses a wrong password as a receiver would, but under its own name.
  const isTinyproxy = answer.status === 401 && /tinyproxy/i.test(answer.kept?.headers["www-authenticate"] ?? "");
  if (answer.status === 407 || isTinyproxy) throw new OutboundError("proxy_login_refused");
  return answer;
}

async function postOnRoute(pools: Pools, request: Post): Promise<Answer> {
  const deadline = performance.now() + request.timeoutMs;
  const { key } = request.route;
  let result = await exchange(pools.get(request.route), request);
  if (result === "stale") {
    // The receiver closed an idle connection just as it was reused, which says nothing about its health.
    pools.retire(key);
    result = await exchange(pools.get(request.route), { ...request, timeoutMs: deadline - performance.now() });
  }
  if (typeof result === "object") return result;
  // A pool counts a connection as busy for good once it has refused a request's arguments.
  if (result === "invalid_request") pools.retire(key);
  throw new OutboundError(result === "stale" ? "connection_reset" : result);
}

/** One request and its answer, through undici's raw handler methods, which cost the least. */
function exchange(via: RoutePool, request: Post): Promise<Answer | OutboundCode | "stale"> {
  const { route, method, headers, body, timeoutMs, keep } = request;
  return new Promise((resolve) => {
    const statusLine = new StatusLine();
    let abort: (() => void) | undefined;
    let answer: Answer | undefined;
    let answerBegan = false;
    let bodyBytes = 0;
    let ended = false;
    const timer = startDeadline(timeoutMs, () =>
      end(abort ? "timeout" : via.resolving ? "dns_failed" : "connect_timeout"),
    );

    function end(withoutStatus: OutboundCode | "stale"): void {
      if (ended) return;
      ended = true;
      clearTimeout(timer);
      statusLine.stop();
      resolve(answer ?? (statusLine.status ? { status: statusLine.status } : withoutStatus));
      abort?.();
    }

    const handler: Dispatcher.DispatchHandler = {
      onConnect(abortRequest) {
        abort = abortRequest;
        if (ended) abort();
        else statusLine.watch();
      },
      onResponseStarted() {
        answerBegan = true;
      },
      onHeaders(status, raw) {
        if (status < 200) return true;
        const named = keep || status >= 300 ? byName(raw) : undefined;
        answer = {
          status,
          retryAfter: named?.["retry-after"],
          kept: keep && named ? { headers: named, body: [] } : undefined,
        };
        return true;
      },
      onData(chunk) {
        bodyBytes += chunk.length;
        if (bodyBytes > MAX_BODY_BYTES) end("invalid_response");
        else answer?.kept?.body.push(Buffer.from(chunk));
        return true;
      },
      onComplete() {
        // undici frees the connection in a `setImmediate` that it sets after this call. Ending any sooner would make the
        // lane's next request open a second connection, and a small receiver serves one at a time.
        queueMicrotask(() => setImmediate(end, "invalid_response"));
      },
      onError(error) {
        const code = codeOf(error);
        // An `OutboundError` comes from dialling. Any other reset before `onConnect` hit a connection that was idle.
        if (code !== "connection_reset" || error instanceof OutboundError) end(code);
        else if (answerBegan) end("invalid_response");
        else end(statusLine.reused || !abort ? "stale" : code);
      },
    };
    via.pool.dispatch({ method, path: route.destination.path, headers, body }, handler);
  });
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
