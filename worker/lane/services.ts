import type { Context } from "@/lib/base/context";
import type { Routing } from "@/lib/config/routing";
import type { Sender } from "@/lib/transport/sender";
import type { Clock } from "../lease";
import type { Settler } from "../settler";
import type { Reads } from "./reads";

/** What the lanes of one worker share. */
export interface Services {
  ctx: Context;
  clock: Clock;
  sender: Sender;
  reads: Reads;
  settler: Settler;
  pathKey: Buffer;
  /** The newest that any lane has seen. */
  routing: Routing;
  /** False from the moment the lease may have run out, until it is renewed. */
  leased(): boolean;
  /** Logs a failure that the next poll recovers from. */
  logFailure(error: unknown): void;
}
