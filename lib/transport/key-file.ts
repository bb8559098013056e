import { realpathSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { scrubFromLogs } from "@/lib/base/log";
import { OutboundError } from "./error-codes";

const MAX_KEY_BYTES = 64 * 1024;

/** The file's bytes as Latin-1, so that a binary key survives, less a final line break. Checked at every read. */
export async function readKeyFile(path: string, dataDir: string): Promise<string> {
  try {
    const real = await realpath(path);
    if (leadsInto(real, dataDir)) throw new OutboundError("key_file_forbidden");
    // A pipe or a device would never end.
    const stats = await stat(real);
    const isKeySized = stats.isFile() && stats.size > 0 && stats.size <= MAX_KEY_BYTES;
    const key = isKeySized && (await readFile(real, "latin1")).replace(/\r?\n$/, "");
    if (key) {
      scrubFromLogs([key]);
      return key;
    }
  } catch (error) {
    if (error instanceof OutboundError) throw error;
  }
  throw new OutboundError("key_file_unreadable");
}

export function leadsInto(path: string, directory: string): boolean {
  return join(followLinks(path), sep).startsWith(join(followLinks(directory), sep));
}

/** Follows links as far as the path exists. */
function followLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(followLinks(dirname(path)), basename(path));
  }
}
