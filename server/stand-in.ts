import { createServer, type Server } from "node:http";
import { TierhookError } from "@/lib/base/errors";
import type { Logger } from "@/lib/base/log";
import { problemFor } from "./api/problem";

const STARTING = "Tierhook is starting, or waiting for its database.";
const FOR_PROGRAMS = /^\/(api\/|(healthz|metrics)(\?|$))/;

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="2">
<title>Starting · Tierhook</title>
<main style="max-width: 32rem; margin: 30vh auto 0; padding: 1rem; font: 14px/1.5 system-ui, sans-serif">
<h1 style="font-size: 20px">${STARTING}</h1>
<p>This page goes on by itself when it is ready. If that takes long, Tierhook's log has the cause.</p>
</main>
</html>`;

const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
};

/** Holds the port from the first moment, and tells programs and browsers to come back. */
export function createStandIn(log: Logger): Server {
  const { status, headers, body } = problemFor(new TierhookError("database_unavailable", STARTING), log);
  return createServer(({ method, url = "" }, response) => {
    const isPage = method === "GET" && !FOR_PROGRAMS.test(url);
    response.writeHead(status, { ...headers, ...(isPage && PAGE_HEADERS), connection: "close" });
    response.end(isPage ? PAGE : body);
  });
}
