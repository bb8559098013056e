import { createServer, type RequestListener, type Server } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { html } from "hono/html";
import type { Context } from "@/lib/base/context";
import { diskFull, isDiskExhausted, NO_DATABASE } from "@/lib/base/disk";
import { TierhookError } from "@/lib/base/errors";
import type { Logger } from "@/lib/base/log";
import type { Settings } from "@/lib/base/settings";
import { createAcknowledgeListener } from "./acknowledge";
import { answer, PAGE_HEADERS, plainPage } from "./answer";
import { createApi } from "./api/app";
import { problemFor } from "./api/problem";
import { createIngest, createSourceListener, isForSource } from "./ingest";

const INGEST_PATH = /^\/api\/events(\?|$)/;
/** Everything under /api but sign-in, which is next-auth's. */
const API_PATH = /^\/(api\/(?!auth\/)|healthz(\?|$)|metrics(\?|$))/;

/** Longer than proxies keep an idle connection, ten minutes at most. One that closes under a request is a 502. */
const KEEP_ALIVE_MS = 620_000;

/** One port for ingest, sources, Acknowledge links, the REST API and the pages. */
export function createWebServer(ctx: Context, pages: RequestListener): Server {
  const api = getRequestListener(createApi(ctx).fetch, { overrideGlobalObjects: false });
  const ingest = createIngest(ctx);
  const sources = createSourceListener(ctx);
  const acknowledge = createAcknowledgeListener(ctx);
  return createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const { method, url = "" } = request;
    if (method === "POST" && INGEST_PATH.test(url)) ingest(request, response);
    else if (isForSource(request)) sources(request, response);
    else if (url.startsWith("/ack/")) acknowledge(request, response);
    else if (API_PATH.test(url)) void api(request, response);
    else pages(request, response);
  });
}

const STARTING = "Tierhook is starting, or waiting for its database.";
const FOR_PROGRAMS = /^\/(api\/|in\/|(healthz|metrics)(\?|$))/;

const GOES_ON = html`<p>This page goes on by itself when it is ready. If that takes long, Tierhook's log has the cause.</p>`;
const REFRESH = html`<meta http-equiv="refresh" content="2">`;

/** Holds the port from the first moment, and tells programs and browsers to come back. */
export function createStandIn({ DATABASE_URL, TIERHOOK_DATA_DIR }: Settings, log: Logger): Server {
  return createServer(async ({ method, url = "" }, response) => {
    const isFull = !DATABASE_URL && (await isDiskExhausted(TIERHOOK_DATA_DIR));
    const refusal = isFull ? diskFull(NO_DATABASE) : new TierhookError("database_unavailable", STARTING);
    const { status, headers, body } = problemFor(refusal, log);
    const isPage = method === "GET" && !FOR_PROGRAMS.test(url);
    answer(response, {
      status,
      headers: { ...headers, ...(isPage && PAGE_HEADERS), connection: "close" },
      body: isPage ? plainPage(refusal.message, GOES_ON, REFRESH) : body,
    });
  });
}
