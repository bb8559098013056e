import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { HOLD_WORDS } from "@/lib/events/delivery";
import type { LaneHold, LaneView } from "@/lib/health/lanes/schemas";

const UNTIL: Partial<Record<LaneHold["kind"], string>> = {
  breaker: "Next probe:",
  retry_after: "Sending goes on",
  ordered: "Next attempt:",
  mute: "The mute ends",
  delay: "The delay ends",
  repeat: "The next summary goes",
  budget: "The digest goes",
  quiet_hours: "The digest goes",
};

function whyNotSending({ removed, state, fires }: LaneView): string | undefined {
  if (removed) return "This target is no longer in the configuration. Its history stays.";
  if (state === "disabled") return "This target is disabled. No event is queued for it.";
  if (!fires) return "The configuration switches this target off in every scope.";
}

/** What is wrong with a target, and why its deliveries wait. */
export function LaneNotices({ lane }: { lane: LaneView }): ReactNode {
  const { reason, hold } = lane;
  const idle = whyNotSending(lane);
  if (!idle && !reason && !hold) return null;
  return (
    <div className="space-y-2">
      {idle && <Notice>{idle}</Notice>}
      {reason && !idle && (
        <Notice tone={lane.health === "down" ? "bad" : "warn"} title={reason.cause}>
          It began <RelativeTime time={reason.since} />. {reason.next_step}
        </Notice>
      )}
      {hold && (
        <Notice
          title={hold.kind in HOLD_WORDS ? "Messages are held back" : "The queue waits"}
          action={
            hold.delivery_id && (
              <ButtonLink size="sm" href={`?delivery=${hold.delivery_id}`}>
                See that delivery
              </ButtonLink>
            )
          }
        >
          {hold.message}{" "}
          {hold.until && (
            <>
              {UNTIL[hold.kind]} <RelativeTime time={hold.until} wording="due" />.
            </>
          )}
        </Notice>
      )}
    </div>
  );
}
