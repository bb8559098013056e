import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type pg from "pg";
import { SCHEMA } from "@/lib/base/db/connection";
import { cannotStart } from "@/lib/base/errors";
import { readIfThere, renameDurably, writeDurably } from "@/lib/base/files";
import { createKeyring, type Keyring } from "@/lib/base/keyring";
import type { Settings } from "@/lib/base/settings";
import { makeDataDir } from "./postgres/data-dir";

const KEY_BYTES = 32;
const KEY_FILE = "secret.key";
/** A rotation puts the new key here before the database changes, and in its place afterwards. */
export const NEXT_KEY_FILE = "secret.key.new";

const pathOf = (settings: Settings, name: string): string => join(settings.TIERHOOK_DATA_DIR, name);

export const newKey = (): Buffer => randomBytes(KEY_BYTES);

/** The key in the environment, or else the one in the data directory. */
export async function readKey(settings: Settings, name = KEY_FILE): Promise<Buffer | undefined> {
  if (settings.TIERHOOK_SECRET_KEY) return Buffer.from(settings.TIERHOOK_SECRET_KEY, "base64");
  const file = pathOf(settings, name);
  const text = await readIfThere(file);
  if (text === undefined) return undefined;
  const key = Buffer.from(text, "base64");
  if (key.length === KEY_BYTES) return key;
  throw cannotStart(`${file} is damaged: a key is 32 bytes in base64. Put back a copy of it.`);
}

export async function writeKey(settings: Settings, key: Buffer, name = KEY_FILE): Promise<void> {
  await makeDataDir(settings.TIERHOOK_DATA_DIR);
  await writeDurably(pathOf(settings, name), `${key.toString("base64")}\n`, settings.TIERHOOK_DATA_DIR);
}

/** The key that fits the database, also when a rotation was cut off before its last step. It changes nothing. */
export async function keyOfDatabase(client: pg.Client, settings: Settings): Promise<Buffer> {
  const needed = await storedKeyId(client);
  const key = (await keyLeftByRotation(settings, needed)) ?? (await readKey(settings));
  checkKey(settings, key, needed);
  return key;
}

async function keyLeftByRotation(settings: Settings, needed: string | null): Promise<Buffer | undefined> {
  const next = settings.TIERHOOK_SECRET_KEY ? undefined : await readKey(settings, NEXT_KEY_FILE);
  return next && createKeyring(next).id === needed ? next : undefined;
}

/** The keyring of the database. Only a database that never had a key is given one; one that does not fit is refused. */
export async function unlockDatabase(client: pg.Client, settings: Settings): Promise<Keyring> {
  await client.query("begin");
  // The row's lock makes processes that start together agree on one key, and wait for a rotation.
  const [row] = (await client.query(`select key_id, sealed_lasting_keys from ${SCHEMA}.installation for update`)).rows;
  if (await keyLeftByRotation(settings, row.key_id)) {
    await renameDurably(pathOf(settings, NEXT_KEY_FILE), pathOf(settings, KEY_FILE));
  }
  if (!row.key_id && !(await readKey(settings))) await writeKey(settings, newKey());
  const keyring = createKeyring(await keyOfDatabase(client, settings), row.sealed_lasting_keys);
  if (!row.key_id) await client.query(`update ${SCHEMA}.installation set key_id = $1`, [keyring.id]);
  await client.query("commit");
  return keyring;
}

/** The id of the database's key. Null until a process has started on it. */
export async function storedKeyId(client: pg.Client): Promise<string | null> {
  return (await client.query(`select key_id from ${SCHEMA}.installation`)).rows[0].key_id;
}

export function checkKey(settings: Settings, key: Buffer | undefined, needed: string | null): asserts key {
  const found = key && createKeyring(key).id;
  if (found && (!needed || found === needed)) return;
  const source = settings.TIERHOOK_SECRET_KEY ? "TIERHOOK_SECRET_KEY" : pathOf(settings, KEY_FILE);
  const fact = found ? `the key in ${source} has the id ${found}` : "there is no key here";
  throw cannotStart(
    `This database needs the key with the id ${needed}, but ${fact}. Set TIERHOOK_SECRET_KEY to that key. ` +
      "Unless you chose it yourself, it is the file secret.key in the first server's data directory, and in each backup.",
  );
}
