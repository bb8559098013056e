import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { isatty } from "node:tty";
import { DRAIN_MS } from "@/lib/base/drain";

/** The drain, and a moment to record it. Past this a process ends whatever it is waiting for. */
export const EXIT_MS = DRAIN_MS + 2000;

export interface Lifetime {
  /** Resolves when the process should end: on SIGTERM or Ctrl-C, or when its terminal or its `serve` is gone. */
  ending: Promise<void>;
  isEnding(): boolean;
  /** Sets what SIGHUP does. */
  onReload(reload: () => void): void;
}

export function watchSignals(): Lifetime {
  const onTerminal = new Set([0, 1, 2].filter(isatty));
  let isEnding = false;
  let reload = (): void => {};
  const ending = new Promise<void>((resolve) => {
    const end = (): void => {
      leaveClosedTerminal(onTerminal);
      isEnding = true;
      resolve();
    };
    process.on("SIGTERM", end).on("SIGINT", end).on("disconnect", end);
    process.on("SIGHUP", () => (isEnding || (onTerminal.has(1) && !isatty(1)) ? end() : reload()));
    process.on("exit", () => leaveClosedTerminal(onTerminal));
    if (process.send && !process.connected) end();
  });
  return {
    ending,
    isEnding: () => isEnding,
    onReload(handler) {
      reload = handler;
    },
  };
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

/** Ends the process with 0 when told to: at once while it starts, and later after the function given to `drainWith`. */
export function exitWhenEnding(lifetime: Lifetime): { drainWith(drain: () => Promise<unknown>): void } {
  let drain = async (): Promise<unknown> => null;
  void lifetime.ending.then(async () => {
    setTimeout(() => process.exit(0), EXIT_MS);
    await drain();
    process.exit(0);
  });
  return {
    drainWith(work) {
      drain = work;
    },
  };
}
