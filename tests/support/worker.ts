import { onTestFinished } from "vitest";
import { openDatabase } from "@/lib/base/db/database";
import { startWorker } from "@/worker/start";

/**
 * A worker in this process, with connections and caches of its own. It ends with the test, and then
 * waits for requests in flight: start receivers that hang after it, so that they are closed first.
 */
export async function startTestWorker({ ctx: { settings, db, keyring, log } }, databaseUrl = db.url) {
  const ctx = { settings, db: openDatabase(databaseUrl), keyring, log };
  const worker = await startWorker(ctx);
  let stopped: Promise<void> | undefined;
  const stop = () => {
    stopped ??= worker.stop().then(() => ctx.db.close());
    return stopped;
  };
  onTestFinished(stop);
  return { ctx, stop };
}
