import type { ReactNode } from "react";
import { State, type Tone } from "@/components/ui/badge";
import type { Category, DeliveryState as StateName } from "@/lib/events/delivery";
import type { LaneView } from "@/lib/health/lanes/schemas";
import type { DeliveryRecord } from "@/lib/history/deliveries/schemas";

export const STATE_LOOKS: Record<StateName, { label: string; tone: Tone }> = {
  pending: { label: "Waiting", tone: "info" },
  retrying: { label: "Retrying", tone: "warn" },
  delivered: { label: "Delivered", tone: "good" },
  dead_letter: { label: "Dead letter", tone: "bad" },
  discarded: { label: "Discarded", tone: "neutral" },
};

export function DeliveryState({ state }: { state: StateName }): ReactNode {
  const { label, tone } = STATE_LOOKS[state];
  return <State tone={tone}>{label}</State>;
}

/** Targets at different levels may share a name. */
export function targetName(name: string, scopeLabel: string | null): string {
  return scopeLabel ? `${name} (${scopeLabel})` : name;
}

export function laneName({ name, scope, scope_label }: LaneView): string {
  return targetName(name, scope === "global" ? null : scope_label);
}

export const CATEGORY_LABELS: Record<Category, string> = {
  http_300: "Redirected",
  http_400: "Refused",
  http_500: "Receiver error",
  gone: "Receiver gone",
  mail_deferred: "Mail put off",
  mail_refused: "Mail refused",
  broker_refused: "Broker refused",
  network_error: "Network error",
  egress_denied: "Address not allowed",
  secret_unavailable: "Secret missing",
  expired: "Expired",
  overflow: "Backlog full",
  stopped: "Emergency stop",
  target_removed: "Target removed",
  target_disabled: "Target switched off",
  render_failed: "Could not be written",
};

/** How an attempt ended, in a few words: "HTTP 200", "Refused (HTTP 401)", "Network error". */
export function describeOutcome(category: Category | null, status: number | null): string {
  if (!category) return status ? `HTTP ${status}` : "";
  const answered = status && (category.startsWith("http_") || category === "gone");
  return CATEGORY_LABELS[category] + (answered ? ` (HTTP ${status})` : "");
}

/** Its last attempt's outcome, or why no message needed it. */
export function lastResult({ category, last_status, explanation, reminder }: DeliveryRecord): string {
  if (explanation && !category) return explanation.cause;
  return describeOutcome(category, last_status) || (reminder ? "A reminder" : "");
}

export function isReplayable({ state }: { state: StateName }): boolean {
  return state === "dead_letter" || state === "discarded";
}

/** What a search of deliveries finds, which depends on whether the user may read events' data. */
export function searchWords(readsData: boolean): string {
  return readsData ? "Search titles, data, ids, targets" : "Search ids, types, pairs, targets";
}
