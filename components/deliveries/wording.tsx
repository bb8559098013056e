import type { ReactNode } from "react";
import { State, type Tone } from "@/components/ui/badge";
import { CATEGORY_LABELS, type Category, type DeliveryState as StateName } from "@/lib/events/delivery";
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
