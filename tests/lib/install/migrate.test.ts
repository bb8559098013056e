import { readdirSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { appliedMigrations, migrate } from "@/lib/install/migrate";
import { createDatabase } from "@/tests/support/database";

const emptyDatabase = () => createDatabase(inject("clusterUrl"), { template: "template0" });

test("processes that start together apply each migration once", async () => {
  const url = await emptyDatabase();
  await Promise.all([migrate(url), migrate(url), migrate(url)]);
  const applied = await withClient(url, appliedMigrations);
  expect(applied.map((name) => `${name}.sql`)).toEqual(readdirSync("prisma/migrations"));
});

test("a role that owns a ready-made schema needs no right to make one", async () => {
  const url = await emptyDatabase();
  const role = `owner_${new URL(url).pathname.slice(1)}`;
  await withClient(url, (client) => client.query(`create role ${role}; create schema tierhook authorization ${role}`));
  await migrate(`${url}&options=${encodeURIComponent(`-c role=${role}`)}`);
  const { rows } = await withClient(url, (client) =>
    client.query("select distinct tableowner from pg_tables where schemaname = 'tierhook'"),
  );
  expect(rows).toEqual([{ tableowner: role }]);
});

test("refuses a database from a newer release before applying anything", async () => {
  const url = await emptyDatabase();
  await withClient(url, (client) =>
    client.query(`create schema tierhook; create table tierhook.migrations as select 1 as id, '9999_future' as name`),
  );
  await expect(migrate(url)).rejects.toThrow(/newer release.*9999_future/);
  const tables = await withClient(url, (client) => client.query("select from pg_tables where schemaname = 'tierhook'"));
  expect(tables.rowCount).toBe(1);
});

test("refuses a database that cannot hold every character", async () => {
  const url = await createDatabase(inject("clusterUrl"), { template: "template0 encoding 'LATIN1'" });
  await expect(migrate(url)).rejects.toThrow(/LATIN1.*UTF8/);
});
