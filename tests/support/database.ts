import { randomBytes } from "node:crypto";
import pg from "pg";

export const TEMPLATE = "tierhook_template";

/** Makes a database in the cluster and returns its URL. With `template: "template0"` it is empty. */
export async function createDatabase(
  clusterUrl,
  { name = `test_${randomBytes(6).toString("hex")}`, template = TEMPLATE } = {},
) {
  if (!clusterUrl) throw new Error("A test of the pure rules has no database. See RULES in vitest.config.ts.");
  const client = new pg.Client(clusterUrl);
  await client.connect();
  await client.query(`create database ${name} template ${template}`);
  await client.end();
  const url = new URL(clusterUrl);
  url.pathname = name;
  return url.href;
}
