import { realpath } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { diskFull, isDiskExhausted } from "@/lib/base/disk";
import { TierhookError } from "@/lib/base/errors";
import type { Logger } from "@/lib/base/log";
import { createCluster } from "./create";
import { BrokenCluster, clusterDir, hasCluster, makeDataDir, socketDir } from "./data-dir";
import { type Postmaster, startPostmaster } from "./postmaster";
import { programsFor } from "./programs";

export interface Cluster {
  /** Of the database `postgres`, as its superuser. */
  url: string;
  /** Resolves when the cluster has been deleted, or keeps failing to start. */
  lost: Promise<BrokenCluster>;
  stop(): Promise<void>;
}

interface Options {
  binDir?: string;
  log?: Logger;
  /** A start that fails on a full disk is then no error, and is tried again like any restart. */
  waitForRoom?: boolean;
}

const RESTART_MS = 1000;
/** How often a start is tried. The backends of a killed server need a while to notice and end. */
const START_TRIES = 30;

/**
 * Runs the private cluster in `dataDir` on a Unix socket only, and starts it again whenever it dies.
 * `parameters` are `name=value` server settings. No other process may be running this cluster: see `lockDataDir`.
 */
export async function startCluster(
  dataDir: string,
  parameters: string[] = [],
  { binDir = process.env.TIERHOOK_PG_BIN, log, waitForRoom }: Options = {},
): Promise<Cluster> {
  await makeDataDir(dataDir);
  const programs = await programsFor(dataDir, binDir);
  if (!(await hasCluster(dataDir))) await createCluster(dataDir, programs);
  const dir = await realpath(clusterDir(dataDir));
  const start = (): Promise<Postmaster> => startPostmaster(dir, programs, parameters, log);
  const lacksRoom = async (error: unknown): Promise<boolean> =>
    String(error).includes("No space left") || isDiskExhausted(dataDir);

  /** Undefined while it is not running. */
  let postmaster: Postmaster | undefined;
  function keep(started: Postmaster): void {
    postmaster = started;
    void started.exited.then(() => (postmaster = undefined));
  }
  await startAfterOldBackends(start).then(keep, async (error) => {
    if (!(await lacksRoom(error))) throw error;
    if (!waitForRoom) throw diskFull("its database cannot start. Free some space");
    log?.error(`the disk of ${dataDir} is full; the database starts once some space is free`);
  });

  const stopping = new AbortController();
  let restarting: Promise<unknown> | undefined;
  async function watch(): Promise<BrokenCluster> {
    for (let failures = 0; ; ) {
      await sleep(RESTART_MS, null, { signal: stopping.signal });
      // PostgreSQL would go on taking writes into files that are gone.
      if (!(await hasCluster(dataDir))) return new BrokenCluster(`The database in ${dataDir} is gone.`);
      if (postmaster || stopping.signal.aborted) continue;
      log?.error("the database stopped; starting it again");
      restarting = start().then(keep, (error) => error);
      const error = await restarting;
      failures = error && !(await lacksRoom(error)) ? failures + 1 : 0;
      if (failures === START_TRIES) return new BrokenCluster((error as Error).message);
    }
  }

  return {
    url: await clusterUrl(dataDir),
    // A stop ends the watch with a rejection, and is no loss.
    lost: new Promise((resolve) => watch().then(resolve, () => {})),
    async stop() {
      stopping.abort();
      await restarting;
      await postmaster?.stop();
    },
  };
}

async function startAfterOldBackends(start: () => Promise<Postmaster>): Promise<Postmaster> {
  for (let tries = 1; ; tries++) {
    try {
      return await start();
    } catch (error) {
      if (tries === START_TRIES || !String(error).includes("pre-existing shared memory")) throw error;
      await sleep(RESTART_MS);
    }
  }
}

/** Where the private cluster of `dataDir` listens when it runs. */
export async function clusterUrl(dataDir: string): Promise<string> {
  if (!(await hasCluster(dataDir))) {
    throw new TierhookError(
      "cannot_start",
      `There is no database in ${dataDir} that this user can read. ` +
        "Start `tierhook serve` first, or set TIERHOOK_DATA_DIR or DATABASE_URL as it has them.",
    );
  }
  const sockets = await socketDir(clusterDir(dataDir));
  return `postgresql://tierhook@localhost:5432/postgres?sslmode=disable&host=${encodeURIComponent(sockets)}`;
}
