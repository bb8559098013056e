import { randomBytes } from "node:crypto";
import pg from "pg";
import { remembered } from "@/lib/base/memoize";

export const TEMPLATE = "tierhook_template";

const made = [];

/** Kept for the next test, since a new connection costs as much as the copy does. */
const poolOf = remembered((connectionString) =>
  new pg.Pool({ connectionString, max: 1, allowExitOnIdle: true }).on("error", () => {}),
);

/** Makes a database in the cluster and returns its URL. With `template: "template0"` it is empty. */
export async function createDatabase(
  clusterUrl,
  { name = `test_${randomBytes(6).toString("hex")}`, template = TEMPLATE } = {},
) {
  if (!clusterUrl) throw new Error("A test of the pure rules has no database. See RULES in vitest.config.ts.");
  const pool = poolOf(clusterUrl);
  // From PostgreSQL 15 on, a copy goes through the write-ahead log unless told otherwise, which is twice the work.
  const { rows } = await pool.query("select current_setting('server_version_num')::int >= 150000 as has_choice");
  await pool.query(`create database ${name} template ${template} ${rows[0].has_choice ? "strategy file_copy" : ""}`);
  if (name !== TEMPLATE) made.push({ clusterUrl, name });
  const url = new URL(clusterUrl);
  url.pathname = name;
  return url.href;
}

/** Drops what this process has made in a cluster. Left alone, a run's databases would be written to disk: 6 GB. */
export async function dropDatabases(clusterUrl) {
  const names = made.splice(0).flatMap((one) => (one.clusterUrl === clusterUrl ? one.name : []));
  for (const name of names) await poolOf(clusterUrl).query(`drop database if exists ${name} with (force)`);
}
