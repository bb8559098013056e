import type { Db } from "@/lib/db/database";
import { notify } from "@/lib/db/notify";

/**
 * Begins a change to where events go. The row's lock makes such changes take turns, and the new number
 * makes every process drop its cached routing.
 */
export async function bumpConfigVersion(tx: Pick<Db, "sql">): Promise<void> {
  await tx.sql("update installation set config_version = config_version + 1");
  await notify(tx.sql, "config");
}
