import type { FieldError } from "@/lib/base/errors";
import type { Settings } from "@/lib/base/settings";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import type { Network, Route } from "./dial";
import { OutboundError } from "./error-codes";
import type { Outcome, Reached } from "./outcome";

/** A protocol that carries requests. Dialling under the egress rules, TLS and secrets are shared by all. */
export interface Transport {
  /** What would keep every request to this target from being sent. No message quotes a secret. */
  problems(target: EffectiveTarget, settings: Settings): Iterable<FieldError>;
  /** What would be sent, with a placeholder for each secret. The URL's path and the target's own headers are for admins. */
  preview(target: EffectiveTarget, request: RenderedRequest, id: string): Preview;
  /** Called once in a worker. The function that it gives prepares a target, and is called once for each. */
  open(session: Session): (target: EffectiveTarget) => SendRequest;
}

/** Makes one attempt. Rejects when no answer came, or a mail server or a broker refused. */
export type SendRequest = (request: RenderedRequest, options: AttemptOptions) => Promise<Outcome>;

export interface Preview {
  /** For HTTP. */
  method?: string;
  url: string;
  headers: Record<string, string>;
}

export interface AttemptOptions {
  /** The same on every attempt, so that a receiver can tell a repeat. */
  id: string;
  /** Epoch milliseconds. */
  now: number;
  /** To the request's URL, which a format may have made from the target's. */
  route: Route;
  /** From the outcome of the attempt before. */
  reached?: Reached;
  /** Someone waits for the outcome, so it takes twice the target's time-out at most. */
  isTest?: boolean;
}

/** What the transports of one worker share. */
export interface Session extends Network {
  settings: Settings;
  connections: OpenConnections;
}

export interface OpenConnection {
  route: Route;
  /** Ends it once it carries no request. */
  retire(): void;
  /** What it carries fails as `interrupted`. */
  end(): void;
}

/** The connections of all transports. Each adds itself before it dials, and deletes itself when it ends. */
export class OpenConnections extends Set<OpenConnection> {
  #closed = false;

  override add(connection: OpenConnection): this {
    if (this.#closed) throw new OutboundError("interrupted");
    return super.add(connection);
  }

  retire(origin: string): void {
    for (const connection of this) if (connection.route.destination.origin === origin) connection.retire();
  }

  close(): void {
    this.#closed = true;
    for (const connection of this) connection.end();
  }
}
