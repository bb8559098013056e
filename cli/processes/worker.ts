import type { Settings } from "@/lib/base/settings";
import { startWorker } from "@/worker/start";
import { beginChildProcess, reportReady } from "./lifetime";
import { openContext, waitingForDatabase } from "./open-context";

export async function runWorker(settings: Settings): Promise<void> {
  const lifetime = beginChildProcess(settings, "worker");
  const ctx = await waitingForDatabase(lifetime.log, () => openContext(settings, lifetime.log));
  const worker = await waitingForDatabase(ctx.log, () => startWorker(ctx));
  lifetime.drain = () => worker.stop();
  reportReady();
}
