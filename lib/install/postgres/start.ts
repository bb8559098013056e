import { once } from "node:events";
import { appendFile, chown, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { diskFull, isDiskExhausted } from "@/lib/base/disk";
import { cannotStart } from "@/lib/base/errors";
import { renameDurably } from "@/lib/base/files";
import type { Logger } from "@/lib/base/log";
import { retrying } from "@/lib/base/process";
import type { Settings } from "@/lib/base/settings";
import { BrokenCluster, clusterDir, hasCluster, lockDataDir, makeDataDir, socketDir } from "./data-dir";
import { type Postmaster, startPostmaster } from "./postmaster";
import { type Programs, programsFor } from "./programs";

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
const DRAFT_PREFIX = "postgres.new-";

/** In the cluster's own file, so that its owner can change them. */
const TUNING = `
# Tierhook: a busy queue on a small machine.
shared_buffers = 128MB
wal_level = minimal
max_wal_senders = 0
wal_buffers = 16MB
max_wal_size = 1GB
autovacuum_naptime = 15s
autovacuum_vacuum_cost_limit = 1000
max_parallel_workers_per_gather = 0
jit = off
log_checkpoints = off
`;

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
  const lacksRoom = async (error: unknown): Promise<boolean> =>
    String(error).includes("No space left") || isDiskExhausted(dataDir);

  let postmaster: Postmaster | undefined;
  async function start(): Promise<void> {
    postmaster = await startPostmaster(dir, programs, parameters, log);
  }
  const oldBackendsLive = ({ message }: Error): boolean => message.includes("pre-existing shared memory");
  await retrying(start, (error, tries) => oldBackendsLive(error) && tries < START_TRIES).catch(async (error) => {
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
      if (postmaster?.isRunning() || stopping.signal.aborted) continue;
      log?.error("the database stopped; starting it again");
      restarting = start().catch((error) => error);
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

/** Where the private cluster of `dataDir` listens when it runs. */
export async function clusterUrl(dataDir: string): Promise<string> {
  if (!(await hasCluster(dataDir))) {
    throw cannotStart(
      `There is no database in ${dataDir} that this user can read. ` +
        "Start `tierhook serve` first, or set TIERHOOK_DATA_DIR or DATABASE_URL as it has them.",
    );
  }
  const sockets = await socketDir(clusterDir(dataDir));
  return `postgresql://tierhook@localhost:5432/postgres?sslmode=disable&host=${encodeURIComponent(sockets)}`;
}

/** Makes the cluster beside its place and moves it in when it is whole, so that an interrupted start leaves none. */
async function createCluster(dataDir: string, { owner, run }: Programs): Promise<void> {
  for (const name of await readdir(dataDir)) {
    if (name.startsWith(DRAFT_PREFIX)) await rm(join(dataDir, name), { recursive: true, force: true, maxRetries: 10 });
  }
  const draft = await mkdtemp(join(dataDir, DRAFT_PREFIX));
  if (owner) await chown(draft, owner.uid, owner.gid);
  const options = ["--username=tierhook", "--encoding=UTF8", "--locale=C", "--auth-local=trust", "--auth-host=reject"];
  const initdb = run("initdb", draft, (path) => ["-D", path, ...options]);
  const [complaint, [code]] = await Promise.all([text(initdb.stderr as Readable), once(initdb, "exit")]);
  if (code !== 0) throw cannotStart(`PostgreSQL could not make its database:\n${complaint}`);
  await appendFile(join(draft, "postgresql.conf"), TUNING);
  await renameDurably(draft, clusterDir(dataDir));
}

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
