import type { Context } from "@/lib/base/context";
import { diskTrouble } from "@/lib/install/disk/watch";
import type { Trouble } from "@/lib/install/troubles";
import type { Attention } from "./schemas";

const KINDS = { full: "disk_full", low: "disk_low", failed: "backup_failed" } as const;

/** The disk is asked directly: when it is full, the database may be unable to note that it is. */
export async function attentionToUpkeep(ctx: Context): Promise<Attention[]> {
  const backup = await ctx.db.sql<Trouble>("select * from troubles where subject = 'backup' and state <> 'recovered'");
  return [diskTrouble(ctx) ?? [], backup]
    .flat()
    .map(({ state, cause, next_step }) => ({ kind: KINDS[state], message: cause, next_step, target_id: null }));
}
