import { Client } from "undici";
import { dial, type Network } from "../dial";
import { classifyError, OutboundError } from "../error-codes";
import { type ChooseWay, dialThrough, type HttpRoute } from "./proxy";
import { StatusLine } from "./status-line";

/** However long a receiver offers to keep an idle connection. */
const MAX_IDLE_MS = 30_000;

/** Carries one request at a time. It dials for the first, and again if the receiver has hung up. */
export class Connection {
  readonly client: Client;
  readonly statusLine = new StatusLine();
  /** Whether it waits for the name server. */
  resolving = false;
  /** It is not to be used again. */
  isRetired = false;

  constructor(
    network: Network,
    readonly route: HttpRoute,
  ) {
    this.client = new Client(route.destination.origin, {
      // `post` keeps one deadline for the whole request.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveMaxTimeout: MAX_IDLE_MS,
      maxHeaderSize: 64 * 1024,
      connect: (_options, done) => {
        this.resolving = !route.proxy;
        const dialling = route.proxy
          ? dialThrough(route.proxy, network, route)
          : dial(network, route, () => (this.resolving = false));
        dialling.then(
          (socket) => {
            this.client.once("connect", () => this.statusLine.watch(socket));
            done(null, socket);
          },
          (error) => done(new OutboundError(classifyError(error)), null),
        );
      },
    });
  }
}

/** Keeps connections for reuse. It has no cap, so a request never waits behind another target's: each lane limits its own. */
export class Connections {
  /** By the key of their route. The one that was used last is used next, so that the spare ones time out. */
  readonly #idle = new Map<string, Connection[]>();
  readonly #open = new Set<Connection>();
  #closed = false;

  constructor(
    private readonly network: Network,
    readonly chooseWay?: ChooseWay,
  ) {}

  take(route: HttpRoute): Connection {
    if (this.#closed) throw new OutboundError("interrupted");
    return this.#idle.get(route.key)?.pop() ?? this.#add(route);
  }

  /** For one whose answer has come whole. */
  giveBack(connection: Connection): void {
    const { route, client } = connection;
    if (connection.isRetired || !client.stats.connected) this.end(connection);
    else if (!this.#idle.get(route.key)?.push(connection)) this.#idle.set(route.key, [connection]);
  }

  end(connection: Connection): void {
    const { key } = connection.route;
    const others = this.#idle.get(key)?.filter((one) => one !== connection);
    if (others?.length) this.#idle.set(key, others);
    else this.#idle.delete(key);
    this.#open.delete(connection);
    connection.client.destroy(() => {});
  }

  /** Ends the connections to one origin, or all, once they carry no request. */
  closeIdle(origin?: string): void {
    for (const connection of this.#open) {
      if (origin && connection.route.destination.origin !== origin) continue;
      connection.isRetired = true;
      this.#endIfIdle(connection);
    }
  }

  close(): void {
    this.#closed = true;
    for (const connection of this.#open) this.end(connection);
  }

  #add(route: HttpRoute): Connection {
    const connection = new Connection(this.network, route);
    connection.client.on("disconnect", () => this.#endIfIdle(connection));
    this.#open.add(connection);
    return connection;
  }

  #endIfIdle(connection: Connection): void {
    if (this.#idle.get(connection.route.key)?.includes(connection)) this.end(connection);
  }
}
