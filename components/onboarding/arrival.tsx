import type { ReactNode } from "react";
import { useApi } from "@/components/api/use-api";
import { STATE_LOOKS } from "@/components/deliveries/wording";
import { Button, ButtonLink } from "@/components/ui/button";
import { withQuery } from "@/components/ui/href";
import { Notice } from "@/components/ui/states";
import type { EventItem } from "@/lib/history/events/schemas";

export function gotThrough({ deliveries }: EventItem): boolean {
  return deliveries.length > 0 && deliveries.every(({ state }) => state === "delivered");
}

interface Props {
  event: EventItem;
  /** Why a delivery to the target proves less than it seems to. */
  doubt?: string;
  onFinish(): Promise<void>;
}

/** What became of the latest event. */
export function Arrival({ event, doubt, onFinish }: Props): ReactNode {
  const { event_id, deliveries } = event;
  const detail = useApi("GET /api/events/{event_id}", { params: { event_id } }).data;
  const fates = deliveries.map(({ target_name, state }) => `${target_name}: ${STATE_LOOKS[state].label.toLowerCase()}`);
  const reasons = detail?.passed_over.map(({ name, reason }) => `${name}: ${reason}`) ?? [];
  const isThrough = gotThrough(event);
  const action = (
    <>
      <ButtonLink href={withQuery("/events", { open: event_id })}>See the event</ButtonLink>
      {isThrough && (
        <Button variant="primary" action={onFinish}>
          Finish
        </Button>
      )}
    </>
  );
  return (
    <Notice {...verdictOn(event, doubt)} action={action}>
      <span className="wrap-anywhere">
        {event.event} · {(fates.length > 0 ? fates : reasons).join(", ") || "no target wanted it"}
      </span>
      {isThrough && doubt && <p>{doubt}</p>}
    </Notice>
  );
}

function verdictOn(event: EventItem, doubt?: string): { tone: "good" | "info" | "warn"; title: string } {
  const { deliveries } = event;
  if (gotThrough(event)) {
    return doubt ? { tone: "info", title: "The receiver answered" } : { tone: "good", title: "The event arrived" };
  }
  if (deliveries.length === 0) return { tone: "warn", title: "Tierhook took the event, and sent it nowhere" };
  const has = (...states: string[]): boolean => deliveries.some(({ state }) => states.includes(state));
  if (has("retrying", "dead_letter"))
    return { tone: "warn", title: "Tierhook took the event, but could not deliver it" };
  return {
    tone: "info",
    title: `Tierhook took the event, and ${has("discarded") ? "did not send it everywhere" : "has yet to deliver it"}`,
  };
}
