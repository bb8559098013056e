import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { withClient } from "@/lib/base/db/connection";
import { TierhookError } from "@/lib/base/errors";
import { exists, renameDurably, writeDurably } from "@/lib/base/files";
import type { Settings } from "@/lib/base/settings";
import { BrokenCluster, clusterDir, hasCluster } from "../postgres/data-dir";
import { lockDataDir } from "../postgres/lock";
import { programsFor } from "../postgres/programs";
import { type Cluster, clusterUrl, startCluster } from "../postgres/start";
import type { RowCounts } from "./archive";
import { inTheWay, markerOf, restoreCommand } from "./coming-back";

/** Longer than `serve` takes to end once it has lost its cluster. */
const LOCK_WAIT_MS = 20_000;

/**
 * Gives `fill` the private cluster. One that will not run, or any with `replace`, is first moved aside as it is, and
 * its new place is given.
 */
export async function restoreCluster(
  settings: Settings,
  file: string,
  replace: boolean,
  fill: (url: string) => Promise<RowCounts>,
): Promise<{ rows: RowCounts; old_cluster: string | null }> {
  const { TIERHOOK_DATA_DIR: dataDir, TIERHOOK_PG_BIN: binDir } = settings;
  const marker = markerOf(dataDir);
  const start = (): Promise<Cluster> => startCluster(dataDir, [], { binDir });
  const lock = await waitForLock(settings, file, replace);
  try {
    // With no PostgreSQL on the machine, this fails before anything has moved.
    await programsFor(dataDir, binDir).catch(unlessBroken);
    const mayStay = !replace && (await hasCluster(dataDir)) && !(await exists(marker));
    let cluster = mayStay ? await start().catch(unlessBroken) : undefined;
    let old_cluster = null;
    if (!cluster) {
      await writeDurably(marker, file, dataDir);
      old_cluster = await moveAside(clusterDir(dataDir));
      cluster = await start();
    }
    const rows = await fill(cluster.url).finally(cluster.stop);
    await rm(marker, { force: true });
    return { rows, old_cluster };
  } finally {
    lock.release();
  }
}

function unlessBroken(error: unknown): undefined {
  if (!(error instanceof BrokenCluster)) throw error;
}

/** A `serve` whose cluster is lost has the lock until it has ended, and again whenever a service manager retries it. */
async function waitForLock(settings: Settings, file: string, replace: boolean): Promise<{ release(): void }> {
  const dataDir = settings.TIERHOOK_DATA_DIR;
  for (const deadline = performance.now() + LOCK_WAIT_MS; performance.now() < deadline; await sleep(250)) {
    const lock = await lockDataDir(dataDir);
    if (lock) return lock;
    const works = await clusterUrl(dataDir)
      .then((url) => withClient(url, async () => true))
      .catch(() => false);
    if (works) throw inTheWay(settings, file);
  }
  const command = restoreCommand(settings, file, replace);
  throw new TierhookError("conflict", `Tierhook is already running on ${dataDir}. Stop it, and run:\n  ${command}`);
}

async function moveAside(cluster: string): Promise<string | null> {
  if (!(await exists(cluster))) return null;
  const aside = `${cluster}.old-${new Date().toISOString().replaceAll(":", "")}`;
  await renameDurably(cluster, aside);
  return aside;
}
