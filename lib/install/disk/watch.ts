import type { Context } from "@/lib/base/context";
import { formatBytes } from "@/lib/base/counts";
import { withClient } from "@/lib/base/db/connection";
import { type Disk, LAST_BYTES, readDisk } from "@/lib/base/disk";
import { type Room, roomOf } from "@/lib/base/room";
import { noteTrouble, type Trouble } from "../troubles";
import { endIdleConnections, fitWal, reclaim, reusableBytes } from "./cluster-room";
import { AMPLE_BYTES } from "./spare-room";

/** A line that was crossed counts as crossed until there is this much more, so that nothing flaps. */
const MARGIN = 1.125;

/** Updates what ingest takes. It asks only the disk, so it works while the database does not. Gives the ms to the next. */
export async function measureRoom(ctx: Context): Promise<number> {
  const disk = await readDisk(ctx.settings.TIERHOOK_DATA_DIR);
  if (disk) Object.assign(roomOf(ctx), judgeRoom(disk, roomOf(ctx)));
  // A burst of large events writes some tens of megabytes a second.
  return disk && disk.free < disk.reserve + AMPLE_BYTES / 8 ? 50 : 1000;
}

function judgeRoom({ free, reserve, low }: Disk, was: Room): Room {
  const room = free + was.reusable;
  const margin = was.takes === "all" ? 1 : MARGIN;
  const isFull = room < reserve * margin || free < 2 * LAST_BYTES * margin;
  const whenFull = free < LAST_BYTES ? "none" : "priority";
  const isLow = isFull || room < low * (was.isLow ? MARGIN : 1);
  return { takes: isFull ? whenFull : "all", isLow, reusable: was.reusable, left: Math.max(room - reserve, 0) };
}

/** Suits the private cluster to the room that it has, and notes any trouble. Gives the ms to the next time. */
export async function tendCluster(ctx: Context): Promise<number> {
  const room = roomOf(ctx);
  const disk = await readDisk(ctx.settings.TIERHOOK_DATA_DIR);
  if (!disk) return 60_000;
  await noteTrouble(ctx.db.sql, "disk", diskTrouble(ctx));
  await withClient(ctx.db.url, async (client) => {
    await fitWal(client, disk.free);
    if (room.takes !== "all") await reclaim(client);
    // Only when this is all that keeps ordinary events out. The pools connect again.
    if (room.takes !== "all" && disk.free + room.reusable >= disk.reserve * MARGIN && disk.free < 3 * LAST_BYTES) {
      await endIdleConnections(client);
    }
    room.reusable = disk.free < disk.low * MARGIN ? await reusableBytes(client) : 0;
  });
  return disk.free < AMPLE_BYTES ? 2000 : 30_000;
}

export function diskTrouble(ctx: Context): Trouble | undefined {
  const { takes, isLow, left } = roomOf(ctx);
  if (!isLow) return undefined;
  const next_step =
    "Free some space, or lower TIERHOOK_RETENTION_DAYS and restart. Dead letters and waiting deliveries stay until you discard them.";
  if (takes === "none") return { state: "full", cause: "The disk is full, so every event is refused.", next_step };
  if (takes === "priority") {
    return { state: "full", cause: "The disk is full, so only priority events are taken in.", next_step };
  }
  return {
    state: "low",
    cause: `The disk is nearly full: after ${formatBytes(left)} more, ordinary events are refused.`,
    next_step,
  };
}
