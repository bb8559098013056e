import { ShieldOff } from "lucide-react";
import type { ReactNode } from "react";
import { useStatus } from "@/components/api/use-api";
import { Badge, State, type Tone } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { HOLD_WORDS } from "@/lib/events/delivery";
import type { Health, LaneHold, LaneView } from "@/lib/health/lanes/schemas";

const HEALTH: Record<Health, [string, Tone]> = {
  healthy: ["Healthy", "good"],
  degraded: ["Degraded", "warn"],
  down: ["Down", "bad"],
  idle: ["Nothing sent yet", "neutral"],
};

const UNKNOWN: [string, Tone] = ["Unknown", "neutral"];

/** Why nothing is sent to the target, whatever its health. */
function outOfUse({ removed, state, fires }: LaneView): { label: string; why: string } | undefined {
  if (removed) return { label: "Removed", why: "This target is no longer in the configuration. Its history stays." };
  if (state === "disabled") return { label: "Disabled", why: "This target is disabled. No event is queued for it." };
  if (!fires) return { label: "Switched off", why: "The configuration switches this target off in every scope." };
}

/** What a person set comes before how the receiver is doing, unless it is down. */
function lookOf(lane: LaneView): [words: string, tone: Tone] {
  const unused = outOfUse(lane);
  if (unused) return [unused.label, "neutral"];
  if (lane.state === "paused") return lane.health === "down" ? ["Down and paused", "bad"] : ["Paused", "info"];
  return HEALTH[lane.health];
}

export function LaneState({ lane }: { lane: LaneView }): ReactNode {
  const isLost = Boolean(useStatus().error);
  const [words, tone] = isLost ? UNKNOWN : lookOf(lane);
  return (
    <State tone={tone} className={tone === "neutral" ? "text-muted" : "font-medium"}>
      {words}
    </State>
  );
}

export function TlsWarning({ lane }: { lane: LaneView }): ReactNode {
  if (lane.verify_tls) return null;
  return (
    <Badge tone="warn">
      <ShieldOff />
      TLS not verified
    </Badge>
  );
}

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

/** What is wrong with a target, and why its deliveries wait. */
export function LaneNotices({ lane }: { lane: LaneView }): ReactNode {
  const { reason, hold } = lane;
  const idle = outOfUse(lane)?.why;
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
          <p>{hold.message}</p>
          {hold.until && <RelativeTime lead={UNTIL[hold.kind]} time={hold.until} wording="due" />}
        </Notice>
      )}
    </div>
  );
}
