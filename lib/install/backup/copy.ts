import pg from "pg";
import { SCHEMA } from "@/lib/base/db/pool";
import type { Manifest } from "./archive";

export function qualified(name: string): string {
  return `${SCHEMA}.${pg.escapeIdentifier(name)}`;
}

export function copyStatement({ name, columns }: Manifest["tables"][number], way: "to stdout" | "from stdin"): string {
  return `copy ${qualified(name)} (${columns.map(pg.escapeIdentifier).join(", ")}) ${way}`;
}

/** Whatever the server's own settings: text that any other server reads alike, and no time limit on a large table. */
export async function prepareForCopy(client: pg.Client): Promise<void> {
  await client.query(`
    set datestyle = iso; set intervalstyle = postgres; set extra_float_digits = 3;
    set statement_timeout = 0; set idle_in_transaction_session_timeout = 0; set synchronous_commit = on`);
}
