import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

/** How long work in flight may take once a process is told to stop. */
export const DRAIN_MS = 10_000;

/** Names the set of process ids that this process sees: its machine, its boot and its container. Only Linux says. */
export function pidSpace(): string | null {
  try {
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return `${hostname()} ${boot} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return null;
  }
}

export function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Runs `step` again each second, for as long as `isPassing` takes its error for one that will pass. */
export async function retrying<Result>(
  step: () => Promise<Result>,
  isPassing: (error: Error, tries: number) => boolean,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await step();
    } catch (error) {
      if (!isPassing(error as Error, tries)) throw error;
      await sleep(1000);
    }
  }
}
