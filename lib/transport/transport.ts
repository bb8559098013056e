import type { FieldError } from "@/lib/base/errors";
import type { Settings } from "@/lib/base/settings";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import type { Network } from "./dial";
import type { PrivateAccess } from "./egress";
import type { Outcome, Reached } from "./outcome";

/** A protocol that carries requests. Dialling under the egress rules, TLS and secrets are shared by all. */
export interface Transport {
  /** What would keep every request to this target from being sent. No message quotes a secret. */
  problems(target: EffectiveTarget, settings: Settings): Iterable<FieldError>;
  /** What would be sent, with a placeholder for each secret. The URL's path and the target's own headers are for admins. */
  preview(target: EffectiveTarget, request: RenderedRequest, id: string): Preview;
  /** Called once in a worker, when a target first uses the transport. */
  open(network: Network, settings: Settings): Session;
}

export interface Preview {
  /** For HTTP. */
  method?: string;
  url: string;
  headers: Record<string, string>;
}

/** A transport's connections in one worker. */
export interface Session {
  /** Makes one attempt. Throws or rejects when no answer came, or a mail server or a broker refused. */
  send(target: EffectiveTarget, request: RenderedRequest, options: AttemptOptions): Promise<Outcome>;
  /** Closes the connections to one origin, or all, once they carry no request. */
  closeIdle(origin?: string): void;
  /** Ends every connection. Requests in flight fail as `interrupted`. */
  close(): void;
}

export interface AttemptOptions {
  /** The same on every attempt, so that a receiver can tell a repeat. */
  id: string;
  /** Epoch milliseconds. */
  now: number;
  access: PrivateAccess;
  /** From the outcome of the attempt before. */
  reached?: Reached;
  /** Someone waits for the outcome, so it takes twice the target's time-out at most. */
  isTest?: boolean;
}
