"use client";

import { ShieldOff } from "lucide-react";
import type { ReactNode } from "react";
import { useStatus } from "@/components/api/use-api";
import { Badge, State, type Tone } from "@/components/ui/badge";
import type { Health, LaneView } from "@/lib/health/lanes/schemas";

const HEALTH: Record<Health, [string, Tone]> = {
  healthy: ["Healthy", "good"],
  degraded: ["Degraded", "warn"],
  down: ["Down", "bad"],
  idle: ["Nothing sent yet", "neutral"],
};

const UNKNOWN: [string, Tone] = ["Unknown", "neutral"];

/** What a person set comes before how the receiver is doing, unless it is down. */
function lookOf(lane: LaneView): [words: string, tone: Tone] {
  if (lane.removed) return ["Removed", "neutral"];
  if (lane.state === "disabled") return ["Disabled", "neutral"];
  if (!lane.fires) return ["Switched off", "neutral"];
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
