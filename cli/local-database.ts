import type { Settings } from "@/lib/base/settings";
import { lockDataDir } from "@/lib/install/postgres/data-dir";
import { clusterUrl, startCluster } from "@/lib/install/postgres/start";

/** Gives `work` the database's URL. A private cluster that is not running is started for it, and stopped again. */
export async function withDatabase<Result>(
  settings: Settings,
  work: (url: string) => Promise<Result>,
): Promise<Result> {
  if (settings.DATABASE_URL) return work(settings.DATABASE_URL);
  const dataDir = settings.TIERHOOK_DATA_DIR;
  // This refuses a data directory that has no cluster.
  const url = await clusterUrl(dataDir);
  const lock = await lockDataDir(dataDir);
  if (!lock) return work(url);
  try {
    const cluster = await startCluster(dataDir, [], { binDir: settings.TIERHOOK_PG_BIN });
    return await work(url).finally(() => cluster.stop());
  } finally {
    lock.release();
  }
}
