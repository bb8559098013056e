import type { Db } from "@/lib/base/db/database";

/** Comes before any change to several of a lane's waiting deliveries. The fixed order prevents deadlocks. */
export async function lockLanes(tx: Db, laneIds: number[]): Promise<void> {
  await tx.sql("select id from lanes where id = any($1::int[]) order by id for update", [laneIds]);
}
