import { createServer, type RequestListener, type Server } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Context } from "@/lib/base/context";
import { createAcknowledgeListener } from "./acknowledge";
import { createApi } from "./api/app";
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
