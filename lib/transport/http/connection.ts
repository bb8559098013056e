import { Client } from "undici";
import { dial } from "../dial";
import { classifyError, OutboundError } from "../error-codes";
import type { OpenConnection, Session } from "../transport";
import { dialThrough, type HttpRoute } from "./proxy";
import { StatusLine } from "./status-line";

/** However long a receiver offers to keep an idle connection. */
const MAX_IDLE_MS = 30_000;

/** Carries one request at a time. It dials for the first, and again if the receiver has hung up. */
export class Connection implements OpenConnection {
  readonly client: Client;
  readonly statusLine = new StatusLine();
  /** Whether it waits for the name server. */
  resolving = false;
  /** It is not to be used again. */
  #isRetired = false;

  constructor(
    private readonly session: Session,
    readonly route: HttpRoute,
    /** The route's connections that carry no request. */
    private readonly idle: Connection[],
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
          ? dialThrough(route.proxy, session, route)
          : dial(session, route, () => (this.resolving = false));
        dialling.then(
          (socket) => {
            this.client.once("connect", () => this.statusLine.watch(socket));
            done(null, socket);
          },
          (error) => done(new OutboundError(classifyError(error)), null),
        );
      },
    });
    this.client.on("disconnect", () => this.#endIfIdle());
    session.connections.add(this);
  }

  /** Keeps it for the next request, after an answer that has come whole. */
  release(): void {
    if (this.#isRetired || !this.client.stats.connected) this.end();
    else this.idle.push(this);
  }

  retire(): void {
    this.#isRetired = true;
    this.#endIfIdle();
  }

  end(): void {
    if (this.idle.includes(this)) this.idle.splice(this.idle.indexOf(this), 1);
    this.session.connections.delete(this);
    this.client.destroy(() => {});
  }

  #endIfIdle(): void {
    if (this.idle.includes(this)) this.end();
  }
}
