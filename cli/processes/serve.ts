import { setTimeout as sleep } from "node:timers/promises";
import { cannotStart } from "@/lib/base/errors";
import type { Settings } from "@/lib/base/settings";
import { checkNothingIsLost, withWayBack } from "@/lib/install/backup/coming-back";
import { tendSpareRoom } from "@/lib/install/disk/spare-room";
import { BrokenCluster, lockDataDir } from "@/lib/install/postgres/data-dir";
import { type Cluster, startCluster } from "@/lib/install/postgres/start";
import { EXIT } from "../failure";
import { type Child, superviseChild } from "./child";
import { beginProcess, type Lifetime, reportReady } from "./lifetime";

/** Runs the database and both processes until it is told to stop. `beforeWorker` runs once the web process is up. */
export async function serve(settings: Settings, dev: boolean, beforeWorker?: () => Promise<void>): Promise<never> {
  const lifetime = beginProcess(settings, "serve");
  const { log } = lifetime;
  const dataDir = settings.TIERHOOK_DATA_DIR;
  if (!settings.DATABASE_URL) await tendSpareRoom(dataDir);
  const lock = await lockDataDir(dataDir);
  if (!lock) {
    throw cannotStart(
      `Tierhook is already running on ${dataDir}. Stop it first, or give this one another TIERHOOK_DATA_DIR.`,
    );
  }

  let cluster: Cluster | undefined;
  const children: Child[] = [];

  async function start(args: string[], whenRestarted: string[] = []): Promise<boolean> {
    if (lifetime.isEnding) return false;
    const child = superviseChild(args, whenRestarted, log);
    children.push(child);
    return Boolean(await Promise.race([child.started, lifetime.ending]));
  }

  async function keepSpareRoom(): Promise<never> {
    for (;;) await sleep(1000).then(() => tendSpareRoom(dataDir));
  }

  async function runProcesses(): Promise<void> {
    // The web process goes first: it migrates and checks the key, so that a refusal is said once.
    if (!(await start(dev ? ["web", "--dev"] : ["web"], ["--restarted"]))) return;
    lifetime.reload = () => children[0]?.signal("SIGHUP");
    if (process.env.npm_lifecycle_event === "start") reloadWhenNpmEnds(lifetime);
    await Promise.race([beforeWorker?.(), lifetime.ending]);
    if (!(await start(["worker"]))) return;
    reportReady();
    await lifetime.ending;
  }

  try {
    if (!settings.DATABASE_URL) {
      await checkNothingIsLost(settings);
      void keepSpareRoom();
      cluster = await startCluster(dataDir, [], { binDir: settings.TIERHOOK_PG_BIN, log, waitForRoom: true });
    }
    const loss = await Promise.race([runProcesses(), ...(cluster ? [cluster.lost] : [])]);
    if (loss) throw loss;
  } catch (error) {
    throw error instanceof BrokenCluster ? await withWayBack(settings, error) : error;
  } finally {
    await Promise.all(children.map((child) => child.stop()));
    await cluster?.stop();
    lock.release();
  }
  process.exit(lifetime.isEnding ? 0 : EXIT.failed);
}

/**
 * npm passes on SIGTERM and SIGINT but dies of SIGHUP, so its end is the only sign of that signal. Ending with it
 * would turn a reload into an outage.
 */
function reloadWhenNpmEnds({ log, reload }: Lifetime): void {
  const { pid, ppid: npm } = process;
  const watch = setInterval(() => {
    if (process.ppid === npm) return;
    clearInterval(watch);
    log.warn(`npm has ended, and Tierhook goes on. Reload it with \`kill -HUP ${pid}\`, stop it with \`kill ${pid}\`.`);
    reload?.();
  }, 1000);
}
