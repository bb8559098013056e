import { createServer, type Server } from "node:http";
import { diskFull, isDiskExhausted, NO_DATABASE } from "@/lib/base/disk";
import { TierhookError } from "@/lib/base/errors";
import type { Logger } from "@/lib/base/log";
import type { Settings } from "@/lib/base/settings";
import { problemFor } from "./api/problem";

const STARTING = "Tierhook is starting, or waiting for its database.";
const FOR_PROGRAMS = /^\/(api\/|in\/|(healthz|metrics)(\?|$))/;

const pageSaying = (sentence: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="2">
<title>Starting · Tierhook</title>
<main style="max-width: 32rem; margin: 30vh auto 0; padding: 1rem; font: 14px/1.5 system-ui, sans-serif">
<h1 style="font-size: 20px">${sentence}</h1>
<p>This page goes on by itself when it is ready. If that takes long, Tierhook's log has the cause.</p>
</main>
</html>`;

const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
};

/** Holds the port from the first moment, and tells programs and browsers to come back. */
export function createStandIn({ DATABASE_URL, TIERHOOK_DATA_DIR }: Settings, log: Logger): Server {
  return createServer(async ({ method, url = "" }, response) => {
    const isFull = !DATABASE_URL && (await isDiskExhausted(TIERHOOK_DATA_DIR));
    const refusal = isFull ? diskFull(NO_DATABASE) : new TierhookError("database_unavailable", STARTING);
    const { status, headers, body } = problemFor(refusal, log);
    const isPage = method === "GET" && !FOR_PROGRAMS.test(url);
    response.writeHead(status, { ...headers, ...(isPage && PAGE_HEADERS), connection: "close" });
    response.end(isPage ? pageSaying(refusal.message) : body);
  });
}
