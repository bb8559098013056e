import type { Settings } from "@/lib/base/settings";
import { lockDataDir } from "@/lib/install/postgres/lock";
import { clusterUrl, startCluster } from "@/lib/install/postgres/start";

/**
 * Gives `work` the database's URL. A private cluster that is not running is started for it, and stopped again.
 * With `beforeCreating`, which runs first under the data directory's lock, one that is missing is made.
 */
export async function withDatabase<Result>(
  settings: Settings,
  work: (url: string) => Promise<Result>,
  beforeCreating?: () => Promise<unknown>,
): Promise<Result> {
  if (settings.DATABASE_URL) return work(settings.DATABASE_URL);
  const dataDir = settings.TIERHOOK_DATA_DIR;
  // This refuses a data directory that has no cluster.
  if (!beforeCreating) await clusterUrl(dataDir);
  const lock = await lockDataDir(dataDir);
  if (!lock) return work(await clusterUrl(dataDir));
  try {
    await beforeCreating?.();
    const cluster = await startCluster(dataDir, [], { binDir: settings.TIERHOOK_PG_BIN });
    return await work(cluster.url).finally(() => cluster.stop());
  } finally {
    lock.release();
  }
}
