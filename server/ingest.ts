// The two ways in for events, on plain node:http: a router's request and response objects would cost more than the rest.

import type { IncomingMessage, RequestListener } from "node:http";
import { nameOfToken } from "@/lib/access/token-lookup";
import type { Context } from "@/lib/base/context";
import { acceptEvents, gatherRequests } from "@/lib/ingest/accept";
import { MAX_REQUEST_BYTES, SMALL_BODY_BYTES } from "@/lib/ingest/limits";
import { parseEvents } from "@/lib/ingest/parse";
import type { Receipt } from "@/lib/ingest/schemas";
import { noteSourceRefusal, receive } from "@/lib/ingest/sources/receive";
import { recordRefusal, senderAddress } from "@/lib/ingest/tallies";
import { fromJson } from "@/lib/sources/body";
import { text } from "@/lib/sources/values";
import { answer } from "./answer";
import { authorize, bearerToken } from "./api/authenticate";
import { problemFor } from "./api/problem";
import { readBytes, readText, withRoom } from "./read-body";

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

  return async (request, response) => {
    // Read now: a socket that has closed no longer says it.
    const peer = request.socket.remoteAddress ?? "";
    const token = bearerToken(request);
    let name: string | undefined;
    try {
      // Asked first, so that a refusal is on record, with its sender's name, by the time the sender hears of it.
      if (token) name = await nameOfToken(ctx, token);
      answer(response, { status: 202, body: await take(request) });
    } catch (error) {
      const refusal = problemFor(error, ctx.log);
      const { code, detail } = refusal.problem;
      recordRefusal(ctx, {
        code,
        token: name ?? null,
        address: senderAddress(peer, request.headers["x-forwarded-for"]),
        detail: code === "unauthenticated" && name ? "This API token has been revoked." : detail,
      });
      answer(response, refusal);
    }
  };
}

const ADDRESS = /^\/in\/([^/?]*)\/?([^?]*)\??(.*)$/s;
/** Apprise and shoutrrr know no ntfy server under a path. They post to `/<topic>`, or to `/` with the topic in JSON. */
const KEY_AS_TOPIC = /^\/(([\w-]{16,64})?)(?:\?(.*))?$/s;

export function isForSource({ method, url = "" }: IncomingMessage): boolean {
  return url.startsWith("/in/") || ((method === "POST" || method === "PUT") && KEY_AS_TOPIC.test(url));
}

/** `/in/<key>`. */
export function createSourceListener(ctx: Context): RequestListener {
  return async (request, response) => {
    const { method = "", url = "", headers } = request;
    const [, keyInPath = "", rest = "", query] = ADDRESS.exec(url) ?? KEY_AS_TOPIC.exec(url) ?? [];
    let key = keyInPath;
    const now = Date.now();
    // Read now: a socket that has closed no longer says it.
    const peer = request.socket.remoteAddress ?? "";

    // Alertmanager tries again after a 503, and not after a 429.
    const reply = await withRoom(ctx, "busy", async (reserve) => {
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
    }).catch((error) => {
      const refusal = problemFor(error, ctx.log);
      // Some senders give their password only when they are asked for it in this way.
      if (refusal.status === 401) refusal.headers["www-authenticate"] = 'Basic realm="Tierhook"';
      noteSourceRefusal(ctx, key, senderAddress(peer, headers["x-forwarded-for"]), refusal.problem);
      return refusal;
    });
    answer(response, reply);
  };
}
