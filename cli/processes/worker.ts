import type { Settings } from "@/lib/base/settings";
import { startWorker } from "@/worker/start";
import { answerParent, reportReady } from "./child";
import { tuneHeap } from "./heap";
import { processLogger } from "./logger";
import { openContext, waitingForDatabase } from "./open-context";
import { exitWhenEnding, watchSignals } from "./signals";

export async function runWorker(settings: Settings): Promise<void> {
  tuneHeap();
  answerParent();
  const log = processLogger(settings, "worker");
  const exit = exitWhenEnding(watchSignals());
  const ctx = await waitingForDatabase(log, () => openContext(settings, log));
  const worker = await waitingForDatabase(log, () => startWorker(ctx));
  exit.drainWith(() => worker.stop());
  reportReady();
}
