import { Pool } from "undici";
import { classifyError } from "../classify-error";
import { dial, type Network } from "../dial";
import { OutboundError } from "../error-codes";
import type { ChooseWay, HttpRoute } from "./proxy";
import { dialThrough } from "./tunnel";

/** However long a receiver offers to keep an idle connection. */
const MAX_IDLE_MS = 30_000;

export interface RoutePool {
  origin: string;
  pool: Pool;
  /** Whether a new connection waits for the name server. */
  resolving: boolean;
}

/** A pool for each route. None has a cap, so a request never waits behind another target's: each lane limits its own. */
export class Pools {
  private readonly current = new Map<string, RoutePool>();
  /** With the retired pools whose requests are still in flight. */
  private readonly all = new Set<Pool>();
  private closed = false;

  constructor(
    private readonly network: Network,
    readonly chooseWay?: ChooseWay,
  ) {}

  get(route: HttpRoute): RoutePool {
    if (this.closed) throw new OutboundError("interrupted");
    return this.current.get(route.key) ?? this.open(route);
  }

  /** Closes the route's connections as they fall idle. Its next request gets a new one. */
  retire(key: string): void {
    const pool = this.current.get(key)?.pool;
    this.current.delete(key);
    pool?.close(() => this.all.delete(pool));
  }

  closeIdle(origin?: string): void {
    for (const [key, entry] of this.current) if (!origin || entry.origin === origin) this.retire(key);
  }

  close(): void {
    this.closed = true;
    this.current.clear();
    for (const pool of this.all) pool.destroy(() => {});
  }

  private open(route: HttpRoute): RoutePool {
    const { origin } = route.destination;
    const pool = new Pool(origin, {
      // `post` keeps one deadline for the whole request.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveMaxTimeout: MAX_IDLE_MS,
      maxHeaderSize: 64 * 1024,
      connect: (_options, done) => {
        entry.resolving = !route.proxy;
        const dialling = route.proxy
          ? dialThrough(route.proxy, this.network, route)
          : dial(this.network, route, () => (entry.resolving = false));
        dialling.then(
          (socket) => done(null, socket),
          (error) => done(new OutboundError(classifyError(error)), null),
        );
      },
    });
    const entry = { origin, pool, resolving: false };
    const retireIfUnused = () =>
      queueMicrotask(() => {
        const { connected, size } = pool.stats;
        if (connected + size === 0 && this.current.get(route.key) === entry) this.retire(route.key);
      });
    this.all.add(pool.on("disconnect", retireIfUnused).on("connectionError", retireIfUnused));
    this.current.set(route.key, entry);
    return entry;
  }
}
