import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { createKeyring } from "@/lib/base/keyring";
import { readSettings } from "@/lib/base/settings";
import { unlockDatabase } from "@/lib/install/key-file";
import { createDatabase } from "@/tests/support/database";
import { tempDir } from "@/tests/support/temp-dir";

async function setUp() {
  const url = await createDatabase(inject("clusterUrl"));
  const dataDir = join(tempDir(), "data");
  const unlock = (env = {}) =>
    withClient(url, (client) => unlockDatabase(client, readSettings({ TIERHOOK_DATA_DIR: dataDir, ...env })));
  return { unlock, file: join(dataDir, "secret.key") };
}

test("processes that start together make one key, which only its owner can read", async () => {
  const { unlock, file } = await setUp();
  const keyrings = await Promise.all([unlock(), unlock(), unlock()]);
  const { id } = createKeyring(Buffer.from(readFileSync(file, "utf8"), "base64"));
  expect(keyrings.map((keyring) => keyring.id)).toEqual([id, id, id]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("a missing, different or damaged key is refused, and none is made in its place", async () => {
  const { unlock, file } = await setUp();
  const { id } = await unlock();
  const key = readFileSync(file, "utf8");
  rmSync(file);
  await expect(unlock()).rejects.toThrow(`needs the key with the id ${id}, but there is no key`);
  const other = { TIERHOOK_SECRET_KEY: randomBytes(32).toString("base64") };
  await expect(unlock(other)).rejects.toThrow(`${id}, but the key in TIERHOOK_SECRET_KEY has the id`);
  expect(await unlock({ TIERHOOK_SECRET_KEY: key })).toMatchObject({ id });
  expect(existsSync(file)).toBe(false);
  writeFileSync(file, "");
  await expect(unlock()).rejects.toThrow("is damaged");
});
