import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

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
