import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { serverNow, useClock } from "@/components/api/clock";
import { useAll } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { BulkDialog } from "@/components/deliveries/bulk";
import { laneName } from "@/components/deliveries/wording";
import type { FilterValues } from "@/components/lists/filters";
import { Button } from "@/components/ui/button";
import { SelectField } from "@/components/ui/field";
import { showDialog } from "@/components/ui/show-dialog";
import { Notice } from "@/components/ui/states";
import type { LaneView } from "@/lib/health/lanes/schemas";
import { laneWithKey } from "./rename-dialog";

const DAY_MS = 86_400_000;

export const canCatchUp = (lane: LaneView): boolean => lane.fires && !lane.removed && lane.state !== "disabled";

/** Sends a target the stored events of the last hours that it has missed. */
export function CatchUpDialog({ lane, hours = 24 }: { lane: LaneView; hours?: number }): ReactNode {
  const choice = { target: lane.id, filter: {} };
  return <BulkDialog kind="backfill" choice={choice} what={`earlier events to ${lane.name}`} hours={hours} />;
}

// An offer gives no figure. Counting means judging every stored event, so it waits until someone opens the dialog.

/** For a target that was just added, if any event has come in of late. */
export async function offerCatchUp(key: string): Promise<void> {
  try {
    const since = new Date(serverNow() - 7 * DAY_MS).toISOString();
    if ((await api("GET /api/events", { query: { since, limit: 1 } })).items.length === 0) return;
    const lane = await laneWithKey(key);
    toast(`${lane.name} can be sent earlier events too`, {
      action: { label: "Catch up", onClick: () => showDialog(<CatchUpDialog lane={lane} />) },
      duration: 20_000,
    });
  } catch {
    // The target's own page makes the same offer.
  }
}

/** The offer on a target's page, in its first day. */
export function CatchUpOffer({ lane }: { lane: LaneView }): ReactNode {
  const isNew = useClock((now) => now - Date.parse(lane.created_at) < DAY_MS, false);
  if (!useCan("operator") || !isNew || !canCatchUp(lane)) return null;
  const action = (
    <>
      <Button size="sm" dialog={<CatchUpDialog lane={lane} />}>
        Send the last day
      </Button>
      <Button size="sm" dialog={<CatchUpDialog lane={lane} hours={7 * 24} />}>
        Send the last week
      </Button>
    </>
  );
  return (
    <Notice action={action}>This target is new. You can send it earlier events that it wants, if there are any.</Notice>
  );
}

/** Sends the events that a filter matches to a target of the user's choice. */
export function SendToTarget({ filter }: { filter: FilterValues }): ReactNode {
  const [target, choose] = useState("");
  const options = useAll("GET /api/targets")
    .filter(canCatchUp)
    .map((lane) => [lane.id, laneName(lane)] as const);
  const what = Object.keys(filter).length > 0 ? "the events that match" : "stored events";
  return (
    <BulkDialog kind="backfill" choice={{ target, filter }} what={what}>
      <SelectField label="To" value={target} options={[["", "Choose a target"], ...options]} onValueChange={choose} />
    </BulkDialog>
  );
}
