import { randomBytes } from "node:crypto";
import { expect, inject, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { applyMigrations } from "@/lib/install/migrate";
import { createDatabase } from "@/tests/support/database";

test("an upgrade keeps the grants on tierhook.emit, and an application's function that is bound to it", async () => {
  const url = await createDatabase(inject("clusterUrl"), { template: "template0" });
  const role = `shop_${randomBytes(4).toString("hex")}`;
  await withClient(url, async (client) => {
    await applyMigrations(client, 6);
    await client.query(`create role ${role}; grant usage on schema tierhook to ${role};
      grant execute on function tierhook.emit to ${role};
      create function public.paid() returns text return tierhook.emit('order.paid', '{}')`);
    await applyMigrations(client, Infinity);
    await client.query(
      `set role ${role}; select tierhook.emit('order.lost', title => 'Lost'), public.paid(); reset role`,
    );
    expect((await client.query("select from tierhook.inbox")).rowCount).toBe(2);
  });
});
