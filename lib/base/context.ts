import type { Database } from "./db/database";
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
  /** Set on one that `contextUntil` made: the process's own. */
  origin?: Context;
}

/** The same context, for a read that `signal` ends. */
export function contextUntil(ctx: Context, signal: AbortSignal): Context {
  return { ...ctx, db: ctx.db.until(signal), origin: ctx };
}

/** State that belongs to a process's context, such as a cache: made on first use, and gone with the context. */
export function perContext<State>(create: (ctx: Context) => State): (ctx: Context) => State {
  const stateOf = memoize(create);
  return (ctx) => stateOf(ctx.origin ?? ctx);
}
