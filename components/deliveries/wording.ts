import type { Tone } from "@/components/ui/badge";
import type { Category, DeliveryState } from "@/lib/events/delivery";

export const STATE_LOOKS: Record<DeliveryState, { label: string; tone: Tone }> = {
  pending: { label: "Waiting", tone: "info" },
  retrying: { label: "Retrying", tone: "warn" },
  delivered: { label: "Delivered", tone: "good" },
  dead_letter: { label: "Dead letter", tone: "bad" },
  discarded: { label: "Discarded", tone: "neutral" },
};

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

export function isReplayable({ state }: { state: DeliveryState }): boolean {
  return state === "dead_letter" || state === "discarded";
}
