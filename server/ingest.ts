// The two ways in for events, on plain node:http: a router's request and response objects would cost more than the rest.

import type { IncomingMessage, RequestListener } from "node:http";
import { holderOfToken } from "@/lib/access/token-lookup";
import type { Context } from "@/lib/base/context";
import { acceptEvents, gatherRequests } from "@/lib/ingest/accept";
import { MAX_REQUEST_BYTES, SMALL_BODY_BYTES } from "@/lib/ingest/limits";
import { parseEvents } from "@/lib/ingest/parse";
import type { Receipt } from "@/lib/ingest/schemas";
import { noteSourceRefusal, receive } from "@/lib/ingest/sources/receive";
import { recordRefusal, senderAddress } from "@/lib/ingest/tallies";
import { fromJson } from "@/lib/sources/body";
import type { SourceAnswer } from "@/lib/sources/kind";
import { text } from "@/lib/sources/values";
import { authorize, bearerToken } from "./api/authenticate";
import { problemFor } from "./api/problem";
import { withRoom } from "./in-flight";
import { readBytes, readText } from "./read-body";
import { SECURITY_HEADERS } from "./security-headers";

/** `POST /api/events`. */
export function createIngest(ctx: Context): RequestListener {
  async function take(request: IncomingMessage): Promise<Receipt> {
    await authorize(ctx, request, "ingest");
    return withRoom(ctx, "too_many_requests", async (reserve) => {
      const body = await readText(request, MAX_REQUEST_BYTES, reserve);
      await gatherRequests(ctx);
      const requestId = request.headers["x-request-id"] as string | undefined;
      return acceptEvents(ctx, parseEvents(body, Date.now(), requestId));
    });
  }

  return (request, response) => {
    const answer = (status: number, headers: Record<string, string>, body: string): void => {
      response
        .writeHead(status, { ...SECURITY_HEADERS, ...headers, "content-length": Buffer.byteLength(body) })
        .end(body);
    };
    // Read now: a socket that has closed no longer says it.
    const peer = request.socket.remoteAddress ?? "";
    take(request).then(
      (receipt) => answer(202, { "content-type": "application/json" }, JSON.stringify(receipt)),
      async (error) => {
        const { status, headers, body } = problemFor(error, ctx.log);
        answer(status, headers, body);
        const { code, detail } = JSON.parse(body);
        const token = bearerToken(request);
        const holder = token ? await holderOfToken(ctx, token).catch(() => undefined) : undefined;
        recordRefusal(ctx, {
          code,
          token: holder?.name ?? null,
          address: senderAddress(peer, request.headers["x-forwarded-for"]),
          detail: code === "unauthenticated" && holder ? "This API token has been revoked." : detail,
        });
      },
    );
  };
}

const ADDRESS = /^\/in\/([^/?]*)\/?([^?]*)\??(.*)$/s;
/** Apprise and shoutrrr know no ntfy server under a path. They post to `/<topic>`, or to `/` with the topic in JSON. */
const KEY_AS_TOPIC = /^\/(([\w-]{16,64})?)(?:\?(.*))?$/s;
const HEADERS = { ...SECURITY_HEADERS, "cache-control": "no-store" };

export function isForSource({ method, url = "" }: IncomingMessage): boolean {
  return url.startsWith("/in/") || ((method === "POST" || method === "PUT") && KEY_AS_TOPIC.test(url));
}

/** `/in/<key>`. */
export function createSourceListener(ctx: Context): RequestListener {
  return (request, response) => {
    const { method = "", url = "", headers } = request;
    const [, keyInPath = "", rest = "", query] = ADDRESS.exec(url) ?? KEY_AS_TOPIC.exec(url) ?? [];
    let key = keyInPath;
    const now = Date.now();
    // Read now: a socket that has closed no longer says it.
    const peer = request.socket.remoteAddress ?? "";
    const answer = ({ status, headers: own, body = "" }: SourceAnswer): void => {
      const isText = typeof body === "string";
      const content = isText ? body : JSON.stringify(body);
      const type = content && { "content-type": isText ? "text/plain; charset=utf-8" : "application/json" };
      const length = status !== 204 && { "content-length": Buffer.byteLength(content) };
      response.writeHead(status, { ...HEADERS, ...type, ...own, ...length }).end(content);
    };

    // Alertmanager tries again after a 503, and not after a 429.
    withRoom(ctx, "busy", async (reserve) => {
      const atRoot = /^\/(\?|$)/.test(url) ? await readBytes(request, SMALL_BODY_BYTES, reserve) : undefined;
      if (atRoot) key = text(fromJson(atRoot.toString())?.fields.topic) ?? "";
      return receive(ctx, {
        key,
        method,
        rest: rest.replace(/\/$/, ""),
        query: new URLSearchParams(query),
        header: (name) => String(headers[name] ?? ""),
        now,
        readBytes: async () => atRoot ?? readBytes(request, MAX_REQUEST_BYTES, reserve),
      });
    }).then(answer, (error) => {
      const problem = problemFor(error, ctx.log);
      // Some senders give their password only when they are asked for it in this way.
      if (problem.status === 401) problem.headers["www-authenticate"] = 'Basic realm="Tierhook"';
      answer(problem);
      noteSourceRefusal(ctx, key, senderAddress(peer, headers["x-forwarded-for"]), JSON.parse(problem.body));
    });
  };
}
