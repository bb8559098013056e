import { createServer, type RequestListener, type Server } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Context } from "@/lib/context";
import { createApi } from "./api/app";

/** Everything under /api but sign-in, which is next-auth's. */
const API_PATH = /^\/(api\/(?!auth\/)|healthz(\?|$)|metrics(\?|$))/;

/** One port for ingest, the REST API and the pages. */
export function createWebServer(ctx: Context, pages: RequestListener): Server {
  const api = getRequestListener(createApi(ctx).fetch, { overrideGlobalObjects: false });
  return createServer((request, response) => {
    if (API_PATH.test(request.url ?? "")) void api(request, response);
    else pages(request, response);
  });
}
