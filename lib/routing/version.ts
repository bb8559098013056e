import type { Db } from "@/lib/base/db/database";
import { notify } from "@/lib/base/db/notify";

/** Makes changes of the configuration take turns. It comes before the transaction reads what it will change. */
export async function lockConfiguration(tx: Pick<Db, "sql">): Promise<void> {
  await tx.sql("select pg_advisory_xact_lock('blocks'::regclass::bigint)::text");
}

/**
 * Makes every process drop its cached routing. An emergency stop waits for the row that this locks,
 * so it comes after whatever may take long or wait for a lane.
 */
export async function bumpConfigVersion(tx: Pick<Db, "sql">): Promise<void> {
  await tx.sql("update installation set config_version = config_version + 1");
  await notify(tx.sql, "config");
}
