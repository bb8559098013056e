import type { EffectiveTarget } from "@/lib/config/fields";
import type { StoredEvent } from "@/lib/events/event";
import type { Framing } from "@/lib/payload/messages/message";
import type { Routable } from "../destination";
import type { Verdict } from "../verdict";

/** In the order in which they are sent. */
export const RANKS = ["urgent", "priority", "ordinary"] as const;
export type Rank = (typeof RANKS)[number];

export const perRank = <Value>(make: () => Value): Record<Rank, Value> => ({
  urgent: make(),
  priority: make(),
  ordinary: make(),
});

/** A waiting delivery as the worker reads it. Times are epoch milliseconds. */
export interface Delivery extends Routable {
  priority: boolean;
  urgent: boolean;
  retrying: boolean;
  schema_version: number;
  due_at: number;
  /** The size of its event's text. */
  bytes: number;
  /** Absent when it is too large to read ahead. It is then read for the request. */
  event?: StoredEvent;
}

/** A delivery that has been resolved, and waits in memory for its request. */
export interface Ready {
  delivery: Delivery;
  target: EffectiveTarget;
  /** Deliveries that share one of these go in one request, which is rendered from the first one's event. */
  message?: { framing: Framing; note?: string; told: Verdict["told"] };
}
