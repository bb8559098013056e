import { randomBytes } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDiskExhausted, MIB, readDisk } from "@/lib/base/disk";
import { exists } from "@/lib/base/files";

const SPARE_BYTES = 32 * MIB;
/** With more than this free, nothing fills the disk between two looks at it. */
export const AMPLE_BYTES = 4096 * MIB;

/**
 * Holds a file while room is short, and deletes it when the disk is full all the same, as another program can make it.
 * PostgreSQL cannot start, recover or delete a row without a little room.
 */
export async function tendSpareRoom(dataDir: string): Promise<void> {
  const file = join(dataDir, "spare-room");
  const { free = AMPLE_BYTES, reserve = 0 } = (await readDisk(dataDir)) ?? {};
  try {
    if (await isDiskExhausted(dataDir)) await rm(file, { force: true });
    else if (free < AMPLE_BYTES && free > reserve + 2 * SPARE_BYTES && !(await exists(file))) {
      // Zeros would take no room on a disk that compresses.
      await writeFile(file, randomBytes(SPARE_BYTES));
    }
  } catch {
    // The disk filled meanwhile, or went away. The next look deals with it.
  }
}
