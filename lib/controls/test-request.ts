import { randomUUID } from "node:crypto";
import { type Configuration, pairAt } from "@/lib/config/configuration";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { Category } from "@/lib/events/delivery";
import { OWN_SOURCE, type StoredEvent } from "@/lib/events/event";
import type { Scope } from "@/lib/events/scope";

/** What the web process leaves, sealed, in `test_sends`. */
export interface TestRequest {
  scope: Scope;
  target: EffectiveTarget;
}

/** What the worker writes back. With no category, it was delivered. */
export interface TestAnswer {
  latency_ms: number;
  status?: number;
  category?: Category;
  error_code?: string;
  refused?: string[];
}

/** The `webhook.test` event, about the account or pair that is being tested. */
export function testEvent(configuration: Configuration, scope: Scope, now: number): StoredEvent {
  const pair = pairAt(configuration, scope);
  const account = configuration.accounts.get(scope);
  const about = {
    pair_id: pair?.uid,
    pair_label: pair?.label || undefined,
    account: account && { provider: account.provider, email: account.email },
  };
  return {
    event_id: randomUUID(),
    type: "webhook.test",
    occurred_at: new Date(now).toISOString(),
    correlation_id: null,
    source: OWN_SOURCE,
    scope: JSON.stringify(about),
    data: JSON.stringify({ message: "If you can read this, the target works." }),
  };
}
