// One process for each browser worker, which runs one installation after another. Starting PostgreSQL, Node and Next
// for each test would take longer than most tests do.
import { once } from "node:events";
import { listen } from "@/cli/processes/listen";
import { startPages } from "@/cli/processes/pages";
import { bootstrapAccess } from "@/lib/access/bootstrap";
import { issueLocalToken } from "@/lib/access/token-lookup";
import { withClient } from "@/lib/base/db/connection";
import { openDatabase } from "@/lib/base/db/database";
import { createLogger } from "@/lib/base/log";
import { readSettings } from "@/lib/base/settings";
import { unlockDatabase } from "@/lib/install/key-file";
import { noteServing } from "@/lib/queue/watches";
import { createWebServer } from "@/server/http";
import { withSignIn } from "@/server/sign-in";
import { repeat } from "@/worker/repeat";
import { startWorker } from "@/worker/start";
import { createDatabase, dropDatabases } from "../../support/database";
import { startTestCluster } from "../../support/global-setup";
import { freePort } from "../../support/processes";

const cluster = await startTestCluster();
const port = await freePort();
const next = startPages(false, port, createLogger("error", "pages"));
function pages(request, response) {
  // On loopback, compressing only costs time. The tests that run a real `serve` get compressed pages.
  delete request.headers["accept-encoding"];
  next(request, response);
}
let close = async () => {};

/** A web server and a worker on a database of their own. Gives the variables by which commands find them. */
async function open(env) {
  const settings = readSettings(env);
  // Not at the close, after which a test may start a real `serve` on the same database.
  await dropDatabases(cluster.url);
  const url = await createDatabase(cluster.url);
  const keyring = await withClient(url, (client) => unlockDatabase(client, settings));
  const log = createLogger("error", "host");
  const [web, sending] = [1, 2].map(() => ({ settings, db: openDatabase(url), keyring, log }));
  await bootstrapAccess(web);
  await issueLocalToken(web, `http://127.0.0.1:${port}`);
  const server = createWebServer(web, await withSignIn(web, async () => pages));
  await listen(server, port, "127.0.0.1");
  const serving = repeat(
    5000,
    () => noteServing(web),
    (err) => log.error({ err }),
  );
  const worker = await startWorker(sending);
  close = async () => {
    close = async () => {};
    log.level = "silent";
    const closed = once(server.close(), "close");
    server.closeAllConnections();
    await Promise.all([closed, serving.stop(), worker.stop()]);
    await Promise.all([web.db.close(), sending.db.close()]);
  };
  return { DATABASE_URL: url };
}

// A message without `env` only closes.
process.on("message", async ({ env }) => {
  await close();
  process.send(env ? await open(env) : {});
});
process.on("disconnect", () => cluster.stop().then(() => process.exit()));
process.send({ port });
