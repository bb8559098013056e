// The three ways to connect: for one piece of work, in a pool, and to listen for hints.

import { once } from "node:events";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { CHANNEL, type Hint } from "./notify";

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

interface Config extends pg.ClientConfig {
  /** Goes on without TLS when the server has none. */
  tlsIsOptional?: boolean;
}

function connectionConfig(url: string): Config {
  // A pool keeps one connection for good, and a firewall may forget one that is silent for a few minutes.
  const keepAlive = { keepAlive: true, keepAliveInitialDelayMillis: 60_000 };
  return { ...asForPsql(url), ...keepAlive, types, connectionTimeoutMillis: 5000, application_name: "tierhook" };
}

/** Left alone, node-postgres takes every `sslmode` but `disable` for `verify-full`. */
function asForPsql(url: string): Config {
  const [address = "", ...rest] = url.split("?");
  const query = new URLSearchParams(rest.join("?"));
  let mode = query.get("sslmode") ?? process.env.PGSSLMODE;
  if (query.get("sslrootcert") === "system") {
    query.delete("sslrootcert");
    mode = "verify-full";
  }
  if (!mode || mode === "disable" || mode === "no-verify") return { connectionString: url };

  // With no authority named, those of the system apply, and they sign for anyone: the name has to be checked too.
  if (mode === "verify-ca" && !query.has("sslrootcert")) mode = "verify-full";
  if (mode === "allow") mode = "prefer";
  const isSocket = query.get("host")?.startsWith("/") ?? /(@|\/\/)%2F[^@]*$/i.test(address);
  query.set("sslmode", isSocket ? "disable" : mode);
  query.set("uselibpqcompat", "true");
  return { connectionString: `${address}?${query}`, tlsIsOptional: mode === "prefer" && !isSocket };
}

/** What node-postgres's connection has beyond its published type. */
interface Wire extends pg.Connection {
  connect(port: number, host: string): void;
  attachListeners(stream: Duplex): void;
}

/** node-postgres gives up on a server that answers "no TLS". For `sslmode=prefer`, this goes on without. */
class Client extends pg.Client {
  constructor(config: Config = {}) {
    super(config);
    // A broken connection fails its statement, which is where the error is handled.
    this.on("error", () => {});
    if (!config.tlsIsOptional) return;
    const wire = this.connection as Wire;
    const connect = wire.connect.bind(wire);
    wire.connect = (port, host) => {
      connect(port, host);
      const { stream } = wire;
      const [upgrade] = stream.listeners("data");
      stream.removeAllListeners("data").once("data", (answer: Buffer) => {
        if (answer.toString() !== "N") return upgrade?.(answer);
        wire.attachListeners(stream);
        // The sign for the client to introduce itself.
        wire.emit("sslconnect");
      });
    };
  }
}

/** Runs `work` on a connection of its own. Closing it frees its locks and rolls back what was left open. */
export async function withClient<Result>(url: string, work: (client: pg.Client) => Promise<Result>): Promise<Result> {
  const client = new Client(connectionConfig(url));
  await client.connect();
  try {
    return await work(client);
  } finally {
    await client.end();
  }
}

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
    onConnect: (client) => client.query(session.join("") + durable),
  });
  // An idle connection that breaks leaves the pool; the next statement opens another.
  pool.on("error", () => {});
  return pool;
}

/** `begin` is the SQL that opens the transaction. */
export async function inTransaction<Result>(
  pool: pg.Pool,
  begin: string,
  work: (client: pg.PoolClient) => Promise<Result>,
): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query(begin);
    const result = await work(client);
    await client.query("commit");
    client.release();
    return result;
  } catch (error) {
    // Ending the connection rolls back, also when the server no longer answers.
    client.release(true);
    throw error;
  }
}

const RECONNECT_MS = 1000;

/** Passes on every hint, and reconnects by itself. Returns the function that stops it. */
export function listen(url: string, onHint: (hint: Hint) => void): () => void {
  const stopping = new AbortController();
  const { signal } = stopping;
  async function listenUntilLost(client: pg.Client): Promise<void> {
    await client.on("notification", ({ payload }) => onHint(payload as Hint)).query(`listen ${CHANNEL}`);
    await once(client, "end", { signal });
  }
  async function keepListening(): Promise<void> {
    while (!signal.aborted) await withClient(url, listenUntilLost).catch(() => sleep(RECONNECT_MS));
  }
  void keepListening();
  return () => stopping.abort();
}
