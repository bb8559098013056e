import { lockDataDir } from "@/lib/cluster/lock";
import { type Cluster, startCluster } from "@/lib/cluster/start";
import { TierhookError } from "@/lib/errors";
import type { Settings } from "@/lib/settings";
import { type Child, reportReady, superviseChild } from "./child";
import { processLogger } from "./logger";
import { type Lifetime, watchSignals } from "./signals";

export async function runServe(settings: Settings, dev: boolean): Promise<never> {
  const lifetime = watchSignals();
  const ok = await withServer(settings, dev, lifetime, () => {
    reportReady();
    return lifetime.ending;
  });
  process.exit(ok ? 0 : 1);
}

/** Runs the database and both processes for as long as `whileUp` takes. False when a process refused to start. */
export async function withServer(
  settings: Settings,
  dev: boolean,
  lifetime: Lifetime,
  whileUp: () => Promise<void>,
): Promise<boolean> {
  const log = processLogger(settings, "serve");
  const dataDir = settings.TIERHOOK_DATA_DIR;
  const lock = await lockDataDir(dataDir);
  if (!lock) {
    throw new TierhookError(
      "cannot_start",
      `Tierhook is already running on ${dataDir}. Stop it first, or give this one another TIERHOOK_DATA_DIR.`,
    );
  }

  let cluster: Cluster | undefined;
  const children: Child[] = [];
  try {
    if (!settings.DATABASE_URL) cluster = await startCluster(dataDir, [], { binDir: settings.TIERHOOK_PG_BIN, log });
    // The web process goes first: it migrates and checks the key, so that a refusal is said once.
    for (const args of [dev ? ["web", "--dev"] : ["web"]]) {
      if (lifetime.isEnding()) return true;
      const child = superviseChild(args, process.env, log);
      children.push(child);
      if (!(await Promise.race([child.started, lifetime.ending]))) return lifetime.isEnding();
    }
    const reload = (): void => children[0]?.signal("SIGHUP");
    lifetime.onReload(reload);
    if (process.env.npm_lifecycle_event === "start") whenParentEnds(reload);
    await whileUp();
    return true;
  } finally {
    await Promise.all(children.map((child) => child.stop()));
    await cluster?.stop();
    lock.release();
  }
}

/** npm passes on SIGTERM and SIGINT but dies of SIGHUP, so its end is the only sign of that signal. */
function whenParentEnds(then: () => void): void {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    then();
  }, 1000);
}
