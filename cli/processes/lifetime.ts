import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { isatty } from "node:tty";
import { setFlagsFromString } from "node:v8";
import { createLogger, type Logger, logUncaught } from "@/lib/base/log";
import { DRAIN_MS } from "@/lib/base/process";
import { scrubSettings } from "@/lib/base/scrub";
import type { Settings } from "@/lib/base/settings";

/** The drain, and a moment to record it. Past this a process ends whatever it is waiting for. */
export const EXIT_MS = DRAIN_MS + 2000;

/** A long-running process. It sets `reload` and `drain` once it has something to reload or to drain. */
export interface Lifetime {
  /** It also takes the process's uncaught errors. */
  log: Logger;
  /** Resolves when the process should end: on SIGTERM or Ctrl-C, or when its terminal or its `serve` is gone. */
  ending: Promise<void>;
  isEnding: boolean;
  /** What SIGHUP does. */
  reload?(): void;
  /** What the web process or a worker finishes before it exits. */
  drain?(): Promise<unknown>;
}

export function beginProcess(settings: Settings, name: string): Lifetime {
  const log = createLogger(settings.TIERHOOK_LOG_LEVEL, name);
  scrubSettings(settings);
  logUncaught(log);

  const onTerminal = new Set([0, 1, 2].filter(isatty));
  let resolveEnding = (): void => {};
  const lifetime: Lifetime = { log, ending: new Promise((resolve) => (resolveEnding = resolve)), isEnding: false };
  function end(): void {
    leaveClosedTerminal(onTerminal);
    lifetime.isEnding = true;
    resolveEnding();
  }
  process.on("SIGTERM", end).on("SIGINT", end).on("disconnect", end);
  process.on("SIGHUP", () => (lifetime.isEnding || (onTerminal.has(1) && !isatty(1)) ? end() : lifetime.reload?.()));
  process.on("exit", () => leaveClosedTerminal(onTerminal));
  if (process.send && !process.connected) end();
  return lifetime;
}

/** For the two processes that `serve` runs. Told to end, they drain and exit with 0. */
export function beginChildProcess(settings: Settings, name: "web" | "worker"): Lifetime {
  tuneHeap();
  // This shows `serve` that the process is neither frozen nor stuck in a loop.
  process.on("message", () => process.send?.("here", () => {}));
  const lifetime = beginProcess(settings, name);
  void lifetime.ending.then(async () => {
    setTimeout(() => process.exit(0), EXIT_MS);
    await lifetime.drain?.();
    process.exit(0);
  });
  return lifetime;
}

/**
 * On a machine with memory to spare, V8 lets the heap grow to four times what is alive before it collects, and
 * large events leave megabytes of garbage each. Its young generation starts so small that deliveries which are
 * read ahead would outlive it. Small buffers are cut from a pool, which at Node's 8 KiB lasts only five requests.
 */
function tuneHeap(): void {
  setFlagsFromString("--heap-growing-percent=100 --semi-space-growth-factor=16");
  Buffer.poolSize = 64 * 1024;
  // Otherwise V8 optimises Prisma's WebAssembly while that only reads its schema, which is a fifth of a start's work.
  setFlagsFromString("--wasm-tiering-budget=100000000");
  // Node 20 compiles a function after a few hundred calls, so at an idle rate every other event sets off the compiler and
  // may wait for its core. Later versions wait for 3,000 calls by themselves, and do not know this flag.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=400000");
}

/** Tells the parent, if it is listening, that the start went well. */
export function reportReady(): void {
  if (process.connected) process.send?.("ready");
}

/** On a terminal that has closed, a log line throws, and Node crashes at exit when it restores the terminal's modes. */
function leaveClosedTerminal(descriptors: Set<number>): void {
  for (const descriptor of descriptors) {
    if (isatty(descriptor)) continue;
    descriptors.delete(descriptor);
    closeSync(descriptor);
    // This takes the lowest free number, which is the one just closed.
    openSync(devNull, "r+");
  }
}
