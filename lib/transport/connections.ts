import { Client } from "undici";
import { Dial, type Network, type Route } from "./dial";
import { OutboundError } from "./error-codes";

/** However long a receiver offers to keep an idle connection. */
const MAX_IDLE_MS = 30_000;

/** One socket, carrying one request at a time. */
export class Connection {
  readonly client: Client;
  /** Whether the socket has carried a whole request already. */
  reused = false;
  /** Set while connecting. */
  dial?: Dial;

  constructor(
    network: Network,
    readonly route: Route,
  ) {
    this.client = new Client(route.destination.origin, {
      // The exchange keeps one deadline for the whole request.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveMaxTimeout: MAX_IDLE_MS,
      maxHeaderSize: 64 * 1024,
      connect: (_options, done) => {
        this.reused = false;
        this.dial = new Dial(network, route);
        this.dial.connected.then(
          (socket) => {
            this.dial = undefined;
            done(null, socket);
          },
          (error) => done(error, null),
        );
      },
    });
  }
}

/**
 * Kept-alive connections by route. There is no cap, so a request never waits behind another target's: each lane limits
 * its own. Unlike undici's pool, it can tell a reused connection from a new one, and give a new one on demand.
 */
export class Connections {
  private readonly all = new Set<Connection>();
  private readonly idle = new Map<string, Connection[]>();
  private closed = false;

  constructor(private readonly network: Network) {}

  /** The connection used last, so that those left over from a burst time out. */
  take(route: Route): Connection {
    return this.idle.get(route.key)?.pop() ?? this.open(route);
  }

  open(route: Route): Connection {
    if (this.closed) throw new OutboundError("interrupted");
    const connection = new Connection(this.network, route);
    this.all.add(connection);
    connection.client.on("disconnect", () => {
      if (this.idle.get(route.key)?.includes(connection)) this.discard(connection);
    });
    return connection;
  }

  release(connection: Connection): void {
    const idle = this.idle.get(connection.route.key);
    if (idle) idle.push(connection);
    else this.idle.set(connection.route.key, [connection]);
  }

  discard(connection: Connection): void {
    const { key } = connection.route;
    const others = this.idle.get(key)?.filter((other) => other !== connection);
    if (others?.length) this.idle.set(key, others);
    else this.idle.delete(key);
    this.all.delete(connection);
    connection.reused = false;
    connection.client.destroy(() => {});
    connection.dial?.cancel();
  }

  /** Those to one origin, or all. */
  closeIdle(origin?: string): void {
    for (const connection of [...this.idle.values()].flat()) {
      if (!origin || connection.route.destination.origin === origin) this.discard(connection);
    }
  }

  close(): void {
    this.closed = true;
    for (const connection of this.all) this.discard(connection);
  }
}
