import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { readSettings } from "@/lib/base/settings";
import { unlockDatabase } from "@/lib/install/key-file";
import { migrate } from "@/lib/install/migrate";
import { rotateKey } from "@/lib/install/rotate-key";
import { loadConfiguration } from "@/lib/routing/current";
import { createDatabase } from "@/tests/support/database";
import { tempDir } from "@/tests/support/temp-dir";

const FIRST_KEY = Buffer.alloc(32, "format-1").toString("base64");

/** The first release's database, whose sealed blocks did not name their labels. */
async function start(env = {}) {
  const url = await createDatabase(inject("clusterUrl"), { template: "template0" });
  await withClient(url, (client) => client.query(readFileSync("tests/fixtures/format-1/database.sql", "utf8")));
  await migrate(url);
  const dataDir = tempDir();
  if (!env.TIERHOOK_SECRET_KEY) writeFileSync(join(dataDir, "secret.key"), FIRST_KEY);
  const settings = (more = {}) => readSettings({ TIERHOOK_DATA_DIR: dataDir, ...env, ...more });
  const sql = (text, values?) =>
    withClient(url, async (client) => {
      await client.query("set search_path = tierhook");
      return (await client.query(text, values)).rows;
    });
  const unlock = (more?) => withClient(url, (client) => unlockDatabase(client, settings(more)));
  return {
    url,
    dataDir,
    sql,
    unlock,
    rotate: (more?, onTable = () => {}) => rotateKey(settings(more), url, onTable),
    /** What must be the same under any key. */
    async opened(more?) {
      const keyring = await unlock(more);
      return [(await loadConfiguration({ sql }, keyring)).blocks, keyring.derive("path hashes")];
    },
  };
}

test("whatever is sealed, in any table, opens under the new key; path hashes stay and sessions end", async () => {
  const { sql, unlock, rotate, opened, dataDir } = await start();
  const [old, before] = [await unlock(), await opened()];
  await sql("create table later (secret text, settings jsonb)");
  await sql("insert into later values ($1, $2)", [
    old.seal("a", 'é"1'),
    { nested: [old.seal("b", "2"), `${old.id}.no.00`] },
  ]);
  await sql("insert into sessions (user_id, expires_at) select id, now() + interval '1 day' from users");

  await rotate();
  const id = await rotate();
  const keyring = await unlock();
  expect([keyring.id, readdirSync(dataDir)]).toEqual([id, ["secret.key"]]);
  expect(keyring.derive("sessions")).not.toEqual(old.derive("sessions"));
  expect(await opened()).toEqual(before);
  const [{ secret, settings }] = await sql("table later");
  expect([keyring.open(secret, 'é"1'), keyring.open(settings.nested[0], "2"), settings.nested[1]]).toEqual([
    "a",
    "b",
    `${old.id}.no.00`,
  ]);
  expect(await sql("table sessions")).toEqual([]);
  expect(await sql("select from audit_entries where action = 'key.rotate'")).toHaveLength(2);
});

test("cut off before its commit, or after it, a rotation leaves a database that opens", async () => {
  const { unlock, rotate, opened, dataDir } = await start();
  const [old, before] = [await unlock(), await opened()];
  const cutOff = (table) => {
    if (table === "users") throw new Error("cut off");
  };
  await expect(rotate({}, cutOff)).rejects.toThrow("cut off");
  expect([(await unlock()).id, await opened()]).toEqual([old.id, before]);

  const id = await rotate();
  renameSync(join(dataDir, "secret.key"), join(dataDir, "secret.key.new"));
  writeFileSync(join(dataDir, "secret.key"), FIRST_KEY);
  expect([(await unlock()).id, await opened(), readdirSync(dataDir)]).toEqual([id, before, ["secret.key"]]);
});

test("a key in the environment changes only to one that the user has, and none is written", async () => {
  const { url, rotate, opened, dataDir } = await start({ TIERHOOK_SECRET_KEY: FIRST_KEY });
  const before = await opened();
  await expect(async () => rotate()).rejects.toThrow("TIERHOOK_NEW_SECRET_KEY");
  const TIERHOOK_NEW_SECRET_KEY = randomBytes(32).toString("base64");
  await withClient(url, () => expect(rotate({ TIERHOOK_NEW_SECRET_KEY })).rejects.toThrow("is running"));
  expect(await rotate({ TIERHOOK_NEW_SECRET_KEY })).toBe(await rotate({ TIERHOOK_NEW_SECRET_KEY }));
  expect(await opened({ TIERHOOK_SECRET_KEY: TIERHOOK_NEW_SECRET_KEY })).toEqual(before);
  expect(readdirSync(dataDir)).toEqual([]);
});
