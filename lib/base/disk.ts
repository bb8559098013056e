import { statfs } from "node:fs/promises";
import { TierhookError } from "./errors";

export const MIB = 1024 * 1024;

/** Below this, not even a priority event comes in: PostgreSQL needs the rest to send and to prune. */
export const LAST_BYTES = 12 * MIB;

/** In bytes. */
export interface Disk {
  total: number;
  free: number;
  /** With less room than this, ordinary events are refused. */
  reserve: number;
  /** With less room than this, it is nearly full. */
  low: number;
}

/** The disk that holds `dir`. Undefined when it cannot be asked, or does not say. */
export async function readDisk(dir: string): Promise<Disk | undefined> {
  try {
    const { blocks, bavail, bsize } = await statfs(dir);
    const total = blocks * bsize;
    const reserve = Math.round(Math.min(Math.max(total / 6, 64 * MIB), 256 * MIB));
    const low = Math.round(Math.max(2 * reserve, Math.min(total / 20, 2048 * MIB)));
    return total > 0 ? { total, free: bavail * bsize, reserve, low } : undefined;
  } catch {
    return undefined;
  }
}

export async function isDiskExhausted(dir: string): Promise<boolean> {
  return ((await readDisk(dir))?.free ?? Number.POSITIVE_INFINITY) < 2 * LAST_BYTES;
}

export const NO_DATABASE = "its database cannot run. Free some space, and it goes on by itself";

export function diskFull(consequence: string): TierhookError {
  return new TierhookError("disk_full", `Tierhook's disk is full, so ${consequence}.`, { retry_after_seconds: 30 });
}
