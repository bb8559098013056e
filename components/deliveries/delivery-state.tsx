import type { ReactNode } from "react";
import { State } from "@/components/ui/badge";
import type { DeliveryState as StateName } from "@/lib/events/delivery";
import { STATE_LOOKS } from "./wording";

export function DeliveryState({ state }: { state: StateName }): ReactNode {
  const { label, tone } = STATE_LOOKS[state];
  return <State tone={tone}>{label}</State>;
}
