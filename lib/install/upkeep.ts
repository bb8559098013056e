import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "@/lib/base/context";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import { noteServing } from "@/lib/queue/watches";
import { tendBackups } from "./backup/automatic";
import { measureRoom, tendCluster } from "./disk/watch";
import { noteTrouble } from "./troubles";

const RETRY_MS = 2000;
/** A start has enough to do. */
const FIRST_BACKUP_MS = 30_000;

/** Gives the ms until its next run. */
type Step = (ctx: Context) => Promise<number>;

/** What the web process does unasked, for as long as it lives. It is the one that sits beside the data directory. */
export function startUpkeep(ctx: Context): void {
  async function repeat(step: Step, firstMs = 0): Promise<never> {
    for (let ms = firstMs; ; ) {
      if (ms > 0) await sleep(ms, null, { ref: false });
      try {
        ms = await step(ctx);
      } catch (err) {
        const isAway = isDatabaseUnavailable(err);
        ctx.log[isAway ? "debug" : "error"]({ err }, "upkeep failed, and will be tried again");
        ms = isAway ? RETRY_MS : 60_000;
      }
    }
  }

  // The start itself waits for the first of these.
  void repeat(noteServing, RETRY_MS);
  void repeat(tendBackups, FIRST_BACKUP_MS);
  if (ctx.settings.DATABASE_URL) {
    // That server's disk cannot be seen from here. A restored backup may still speak of the disk that it came from.
    noteTrouble(ctx.db.sql, "disk").catch(() => {});
    return;
  }
  void repeat(measureRoom);
  void repeat(tendCluster);
}
