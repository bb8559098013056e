import type { Db } from "@/lib/base/db/database";

const LOCK_LANES = "select id from lanes where id = any(:lanes::int[]) order by id for update";

/** Comes before any change to several of a lane's waiting deliveries. The fixed order prevents deadlocks. */
export async function lockLanes(tx: Db, lanes: number[]): Promise<void> {
  await tx.sql(LOCK_LANES, { lanes });
}
