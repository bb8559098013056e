import type { Duplex } from "node:stream";
import pg from "pg";

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

interface Config extends pg.ClientConfig {
  /** Goes on without TLS when the server has none. */
  tlsIsOptional?: boolean;
}

export function connectionConfig(url: string): Config {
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
export class Client extends pg.Client {
  constructor(config: Config = {}) {
    super(config);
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
  // A broken connection fails its statement, which is where the error is handled.
  client.on("error", () => {});
  await client.connect();
  try {
    return await work(client);
  } finally {
    await client.end();
  }
}
