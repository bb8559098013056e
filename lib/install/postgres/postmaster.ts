import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "@/lib/base/log";
import { BrokenCluster, fingerprint, socketDir } from "./data-dir";
import type { Programs } from "./programs";

export interface Postmaster {
  isRunning(): boolean;
  stop(): Promise<void>;
}

/** The signal for PostgreSQL's fast shutdown. */
const FAST = "SIGINT";

const FIXED = [
  "listen_addresses=",
  "port=5432",
  "unix_socket_permissions=0700",
  "fsync=on",
  // A failed statement's text and values stay out of the log.
  "log_min_error_statement=panic",
  "log_error_verbosity=terse",
  "log_line_prefix=",
];

/** Resolves when the server takes connections, however long its recovery lasts. The caller has the folder's lock. */
export async function startPostmaster(
  dir: string,
  programs: Programs,
  parameters: string[],
  log?: Logger,
): Promise<Postmaster> {
  const sockets = await socketDir(dir);
  await clearPredecessor(dir, sockets);
  const child = programs.run("postgres", dir, (path) => {
    const own = [`cluster_name=${fingerprint(dir)}`, `unix_socket_directories="${sockets === dir ? path : sockets}"`];
    return ["-D", path, ...[...own, ...FIXED, ...parameters].flatMap((parameter) => ["-c", parameter])];
  });
  await once(child, "spawn");
  // Its input ends when this process does, even by kill -9, and it then stops the server.
  const watchdog = spawn("sh", ["-c", `read line; kill -INT ${child.pid}`], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const exited = once(child, "exit").then(() => watchdog.kill("SIGKILL"));
  const isRunning = (): boolean => child.exitCode === null && !child.signalCode;

  let lastLines: string[] = [];
  const lines = createInterface(child.stderr as Readable).on("line", (line) => {
    lastLines = [...lastLines.slice(-5), line];
    // A shutdown calls each connection that it ends fatal.
    log?.[/^(FATAL|PANIC)/.test(line) && !child.killed ? "warn" : "debug"](`PostgreSQL: ${line}`);
  });
  const silent = once(lines, "close");

  for (;;) {
    const { pid, status } = await readPidFile(dir);
    if (pid === child.pid && status === "ready") break;
    if (!isRunning()) {
      await silent;
      throw new BrokenCluster(`PostgreSQL did not start:\n${lastLines.join("\n")}`);
    }
    await sleep(25);
  }
  return {
    isRunning,
    async stop() {
      child.kill(FAST);
      await exited;
    },
  };
}

/**
 * Stops a server that outlived its Tierhook, and removes the lock files of one that died. PostgreSQL would take a
 * zombie, or a stranger that was given the same pid, for a running server. Its shared memory still keeps a new
 * server out while any old backend lives.
 */
async function clearPredecessor(dir: string, sockets: string): Promise<void> {
  const { pid } = await readPidFile(dir);
  const isRunning = async (): Promise<boolean> => pid > 0 && (await commandLine(pid)).includes(fingerprint(dir));
  if (await isRunning()) spawnSync("sh", ["-c", `kill -INT ${pid}; kill -CONT ${pid}`]);
  while (await isRunning()) await sleep(50);
  await rm(join(dir, "postmaster.pid"), { force: true });
  await rm(join(sockets, ".s.PGSQL.5432.lock"), { force: true });
}

async function readPidFile(dir: string): Promise<{ pid: number; status?: string }> {
  const lines = (await readFile(join(dir, "postmaster.pid"), "utf8").catch(() => "")).split("\n");
  return { pid: Number(lines[0]), status: lines[7]?.trim() };
}

/** Empty for a process that has ended. */
async function commandLine(pid: number): Promise<string> {
  if (process.platform === "linux") return readFile(`/proc/${pid}/cmdline`, "utf8").catch(() => "");
  return spawnSync("ps", ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8" }).stdout;
}
