import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Logger } from "@/lib/base/log";
import { EXIT_MS } from "./lifetime";

export interface Child {
  /** False when it ended before it was ever ready. It has then said why, and is not started again. */
  started: Promise<boolean>;
  signal(name: NodeJS.Signals): void;
  stop(): Promise<void>;
}

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 5000;
const ASK_EVERY_MS = 5000;
/** Questions are counted, not seconds, so that a machine that slept or a clock that jumped ends nobody. */
const MOST_UNANSWERED = 8;

/**
 * For a child's environment. Left alone, glibc keeps what a large buffer or a compilation has freed, in an arena for
 * each thread: 30 MiB in an idle installation.
 */
const ALLOCATOR = {
  MALLOC_ARENA_MAX: "2",
  MALLOC_MMAP_THRESHOLD_: "1048576",
  MALLOC_TRIM_THRESHOLD_: "1048576",
};

/**
 * Runs `tierhook <args>`, and again, with `whenRestarted` added, whenever it dies or stops answering.
 * The child ends by itself if this process does.
 */
export function superviseChild(args: string[], whenRestarted: string[], log: Logger): Child {
  let child: ChildProcess;
  let restart: NodeJS.Timeout | undefined;
  let waitMs = FIRST_WAIT_MS;
  let wasReady = false;
  let stopping = false;

  const started = new Promise<boolean>((resolve) => {
    function start(): void {
      child = fork(process.argv[1] as string, [...args, "--no-dotenv", ...(wasReady ? whenRestarted : [])], {
        env: { ...ALLOCATOR, ...process.env },
      });
      killWhenSilent(child, () => log.error(`the ${args[0]} process has stopped answering; ending it`));
      child.on("message", (message) => {
        if (message !== "ready") return;
        wasReady = true;
        waitMs = FIRST_WAIT_MS;
        resolve(true);
      });
      child.on("exit", (code, signal) => {
        if (stopping || (!wasReady && code !== null)) return resolve(false);
        log.error({ code, signal }, `the ${args[0]} process ended; starting it again`);
        restart = setTimeout(start, waitMs);
        waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS);
      });
    }
    start();
  });

  return {
    started,
    signal: (name) => void child.kill(name),
    async stop() {
      stopping = true;
      clearTimeout(restart);
      if (!child.kill("SIGTERM")) return;
      const overdue = setTimeout(() => child.kill("SIGKILL"), EXIT_MS + 1000);
      await once(child, "exit");
      clearTimeout(overdue);
    },
  };
}

function killWhenSilent(child: ChildProcess, onSilent: () => void): void {
  let unanswered = 0;
  const asking = setInterval(() => {
    if (unanswered++ < MOST_UNANSWERED) return void child.send("are you there", () => {});
    onSilent();
    child.kill("SIGKILL");
  }, ASK_EVERY_MS);
  child.on("message", () => (unanswered = 0)).on("exit", () => clearInterval(asking));
}
