import { randomBytes } from "node:crypto";
import pg from "pg";

export const TEMPLATE = "tierhook_template";

const made = [];

/** Makes a database in the cluster and returns its URL. With `template: "template0"` it is empty. */
export async function createDatabase(
  clusterUrl,
  { name = `test_${randomBytes(6).toString("hex")}`, template = TEMPLATE } = {},
) {
  if (!clusterUrl) throw new Error("A test of the pure rules has no database. See RULES in vitest.config.ts.");
  const client = new pg.Client(clusterUrl);
  await client.connect();
  // From PostgreSQL 15 on, a copy goes through the write-ahead log unless told otherwise, which is twice the work.
  const { rows } = await client.query("select current_setting('server_version_num')::int >= 150000 as has_choice");
  await client.query(`create database ${name} template ${template} ${rows[0].has_choice ? "strategy file_copy" : ""}`);
  await client.end();
  if (name !== TEMPLATE) made.push({ clusterUrl, name });
  const url = new URL(clusterUrl);
  url.pathname = name;
  return url.href;
}

/** Drops what this process has made in a cluster. Left alone, a run's databases would be written to disk: 6 GB. */
export async function dropDatabases(clusterUrl) {
  const names = made.splice(0).flatMap((one) => (one.clusterUrl === clusterUrl ? one.name : []));
  if (names.length === 0) return;
  const client = new pg.Client(clusterUrl);
  await client.connect();
  for (const name of names) await client.query(`drop database if exists ${name} with (force)`);
  await client.end();
}
