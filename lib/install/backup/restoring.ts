// A restore makes the tables first and fills them second. Cut off in between, it would look like a new installation.
import pg from "pg";
import { SCHEMA } from "@/lib/base/db/connection";
import type { Settings } from "@/lib/base/settings";
import { createSchema } from "../migrate";
import { unfinished } from "./coming-back";

/** This table names the backup, until the transaction that loads the rows drops it. */
export const RESTORING = `${SCHEMA}.restoring`;

export async function markRestoring(client: pg.Client, file: string): Promise<void> {
  await createSchema(client);
  await client.query(`
    drop table if exists ${RESTORING};
    create table ${RESTORING} as select ${pg.escapeLiteral(file)}::text as file`);
}

export async function refuseHalfRestored(client: pg.Client, settings: Settings): Promise<void> {
  const { rows } = await client.query("select to_regclass($1) as marker", [RESTORING]);
  if (rows[0].marker) throw unfinished(settings, (await client.query(`table ${RESTORING}`)).rows[0].file);
}
