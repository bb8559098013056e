import pg from "pg";
import { Client, connectionConfig } from "./connection";

/** Every table is in a schema of its own, so that Tierhook can share a database with its producer. */
export const SCHEMA = "tierhook";

export function createPool(url: string, config: pg.PoolConfig, parameters: readonly string[] = []): pg.Pool {
  const session = [
    `search_path=${SCHEMA}`,
    "timezone='UTC'",
    "jit=off",
    // A process that freezes in a transaction must not hold its locks for ever.
    "idle_in_transaction_session_timeout='10s'",
    ...parameters,
  ].map((parameter) => `set ${parameter};`);
  // A 202 promises durability, whatever the server's default is.
  const durable =
    "select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'";

  const pool = new pg.Pool({
    ...connectionConfig(url),
    ...config,
    Client,
    // Each connection is a process of about 4 MiB on the server. One stays, so that an event after a pause finds it ready.
    idleTimeoutMillis: 30_000,
    min: 1,
    onConnect: async (client) => {
      // A broken connection fails its statement, which is where the error is handled.
      client.on("error", () => {});
      await client.query(session.join("") + durable);
    },
  });
  // An idle connection that breaks leaves the pool; the next statement opens another.
  pool.on("error", () => {});
  return pool;
}
