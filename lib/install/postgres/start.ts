import { realpath } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { isDiskExhausted } from "@/lib/base/disk";
import { TierhookError } from "@/lib/base/errors";
import type { Logger } from "@/lib/base/log";
import { createCluster } from "./create";
import { clusterDir, hasCluster, makeDataDir, socketDir } from "./data-dir";
import { type Postmaster, startPostmaster } from "./postmaster";
import { programsFor } from "./programs";

export interface Cluster {
  /** Of the database `postgres`, as its superuser. */
  url: string;
  stop(): Promise<void>;
}

interface Options {
  binDir?: string;
  log?: Logger;
  /** A start that fails on a full disk is then no error, and is tried again like any restart. */
  waitForRoom?: boolean;
}

const RESTART_MS = 1000;
/** How many times a start waits for the backends of a killed server to notice and end. */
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
  const programs = programsFor(dataDir, binDir);
  if (!hasCluster(dataDir)) await createCluster(dataDir, programs);
  const dir = await realpath(clusterDir(dataDir));
  const start = (): Promise<Postmaster> => startPostmaster(dir, programs, parameters, log);

  let postmaster = await startAfterOldBackends(start).catch((error): Postmaster => {
    if (!waitForRoom || !(isDiskExhausted(dataDir) || String(error).includes("No space left"))) throw error;
    log?.error(`the disk of ${dataDir} is full; the database starts once some space is free`);
    return { exited: Promise.resolve(), stop: async () => {} };
  });
  let stopping = false;
  let restarting: Promise<void> | undefined;
  async function restart(): Promise<void> {
    log?.error("the database stopped; starting it again");
    try {
      postmaster = await start();
    } catch {
      // PostgreSQL's own reason is in the log.
    }
  }
  void (async () => {
    for (;;) {
      await postmaster.exited;
      await sleep(RESTART_MS, null, { ref: !stopping });
      if (stopping) return;
      restarting = restart();
      await restarting;
    }
  })();

  return {
    url: await clusterUrl(dataDir),
    async stop() {
      stopping = true;
      await restarting;
      await postmaster.stop();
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
  if (!hasCluster(dataDir)) {
    throw new TierhookError(
      "cannot_start",
      `There is no database in ${dataDir} that this user can read. ` +
        "Start `tierhook serve` first, or set TIERHOOK_DATA_DIR or DATABASE_URL as it has them.",
    );
  }
  const sockets = await socketDir(clusterDir(dataDir));
  return `postgresql://tierhook@localhost:5432/postgres?sslmode=disable&host=${encodeURIComponent(sockets)}`;
}
