import { type Database, openDatabase } from "./db/database";
import type { Keyring } from "./keyring";
import type { Logger } from "./log";
import { memoize } from "./memoize";
import type { Settings } from "./settings";

/** What one process has opened. Functions in lib take it as their first argument. */
export interface Context {
  settings: Settings;
  db: Database;
  keyring: Keyring;
  log: Logger;
}

export function createContext(settings: Settings, databaseUrl: string, keyring: Keyring, log: Logger): Context {
  return { settings, db: openDatabase(databaseUrl), keyring, log };
}

/** State that belongs to a context, such as a cache: made on first use, and gone with the context. */
export const perContext: <State>(create: (ctx: Context) => State) => (ctx: Context) => State = memoize;
