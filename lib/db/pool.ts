import pg from "pg";

/** Every table is in a schema of its own, so that Tierhook can share a database with its producer. */
export const SCHEMA = "tierhook";

/**
 * The queue is empty one moment and holds a million rows the next, and the planner's statistics lag behind.
 * The hot statements are written for their indexes, so their connections may not choose anything else.
 */
export const INDEX_PLANS: readonly string[] = [
  "enable_seqscan=off",
  "enable_bitmapscan=off",
  "enable_hashjoin=off",
  "enable_mergejoin=off",
  "plan_cache_mode=force_generic_plan",
];

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

export function connectionConfig(url: string): pg.ClientConfig {
  return { connectionString: url, types, keepAlive: true, connectionTimeoutMillis: 5000, application_name: "tierhook" };
}

export function createPool(url: string, max: number, parameters: readonly string[] = []): pg.Pool {
  const session = [
    `search_path=${SCHEMA}`,
    "timezone='UTC'",
    "jit=off",
    // A process that freezes in a transaction must not hold its locks for ever.
    "idle_in_transaction_session_timeout='30s'",
    ...parameters,
  ].map((parameter) => `set ${parameter};`);
  // A 202 promises durability, whatever the server's default is.
  const durable =
    "select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'";

  const pool = new pg.Pool({
    ...connectionConfig(url),
    max,
    idleTimeoutMillis: 300_000,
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
