import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type pg from "pg";
import { SCHEMA } from "@/lib/base/db/pool";
import { TierhookError } from "@/lib/base/errors";
import { createKeyring } from "@/lib/base/keyring";
import type { Settings } from "@/lib/base/settings";
import { writeDurably } from "@/lib/base/write-durably";
import { makeDataDir } from "./postgres/data-dir";

const KEY_BYTES = 32;

const keyFile = (settings: Settings): string => join(settings.TIERHOOK_DATA_DIR, "secret.key");

/** The key in the environment, or else the one in the data directory. */
export async function readKey(settings: Settings): Promise<Buffer | undefined> {
  if (settings.TIERHOOK_SECRET_KEY) return Buffer.from(settings.TIERHOOK_SECRET_KEY, "base64");
  const file = keyFile(settings);
  if (!existsSync(file)) return undefined;
  const key = Buffer.from(await readFile(file, "utf8"), "base64");
  if (key.length === KEY_BYTES) return key;
  throw new TierhookError("cannot_start", `${file} is damaged: a key is 32 bytes in base64. Put back a copy of it.`);
}

export async function writeKey(settings: Settings, key: Buffer): Promise<void> {
  await makeDataDir(settings.TIERHOOK_DATA_DIR);
  await writeDurably(keyFile(settings), `${key.toString("base64")}\n`);
}

/** The key of the database. Only a database that never had one is given one; a key that does not fit is refused. */
export async function unlockDatabase(client: pg.Client, settings: Settings): Promise<Buffer> {
  await client.query("begin");
  // The row's lock makes processes that start together agree on one key.
  await client.query(`select from ${SCHEMA}.installation for update`);
  const needed = await storedKeyId(client);
  let key = await readKey(settings);
  if (!key && !needed) {
    key = randomBytes(KEY_BYTES);
    await writeKey(settings, key);
  }
  checkKey(settings, key, needed);
  if (!needed) await client.query(`update ${SCHEMA}.installation set key_id = $1`, [createKeyring(key).id]);
  await client.query("commit");
  return key;
}

/** The id of the database's key. Null until a process has started on it. */
export async function storedKeyId(client: pg.Client): Promise<string | null> {
  return (await client.query(`select key_id from ${SCHEMA}.installation`)).rows[0].key_id;
}

export function checkKey(settings: Settings, key: Buffer | undefined, needed: string | null): asserts key {
  const found = key && createKeyring(key).id;
  if (found && (!needed || found === needed)) return;
  const source = settings.TIERHOOK_SECRET_KEY ? "TIERHOOK_SECRET_KEY" : keyFile(settings);
  const fact = found ? `the key in ${source} has the id ${found}` : "there is no key here";
  throw new TierhookError(
    "cannot_start",
    `This database needs the key with the id ${needed}, but ${fact}. Set TIERHOOK_SECRET_KEY to that key. ` +
      "Unless you chose it yourself, it is the file secret.key in the first server's data directory, and in each backup.",
  );
}
