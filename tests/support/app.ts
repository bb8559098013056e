import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { inject, onTestFinished } from "vitest";
import { openDatabase } from "@/lib/base/db/database";
import { createKeyring } from "@/lib/base/keyring";
import { createLogger } from "@/lib/base/log";
import { readSettings } from "@/lib/base/settings";
import { createWebServer } from "@/server/http";
import "./check-answers";
import { ADMIN_TOKEN, apiClient } from "./client";
import { createDatabase } from "./database";

/** The web server without its pages, on a database of its own. Call it inside a test; it ends with the test. */
export async function startApp(env = {}, keyring = createKeyring(randomBytes(32))) {
  const settings = readSettings({ TIERHOOK_ADMIN_TOKEN: ADMIN_TOKEN, TIERHOOK_LOG_LEVEL: "error", ...env });
  const databaseUrl = settings.DATABASE_URL ?? (await createDatabase(inject("clusterUrl")));
  const log = createLogger(settings.TIERHOOK_LOG_LEVEL, "test");
  const ctx = { settings, db: openDatabase(databaseUrl), keyring, log };
  const server = createWebServer(ctx, (_request, response) => response.writeHead(404).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    server.closeAllConnections();
    await once(server.close(), "close");
    await ctx.db.close();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  return { ctx, url, sql: ctx.db.sql, ...apiClient(url) };
}
