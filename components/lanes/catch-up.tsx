"use client";

import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { serverNow, useClock } from "@/components/api/clock";
import { useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { BulkDialog } from "@/components/deliveries/bulk";
import { targetName } from "@/components/deliveries/wording";
import type { FilterValues } from "@/components/lists/filters";
import { Button } from "@/components/ui/button";
import { Field, Select } from "@/components/ui/field";
import { Notice } from "@/components/ui/states";
import type { LaneView } from "@/lib/health/lanes/schemas";
import { laneWithKey } from "./rename-dialog";

const DAY_MS = 86_400_000;

export const canCatchUp = (lane: LaneView): boolean => lane.fires && !lane.removed && lane.state !== "disabled";

/** Sends a target the stored events of the last hours that it has missed. */
export function CatchUpDialog({ lane, hours, onClose }: { lane: LaneView; hours: number; onClose(): void }): ReactNode {
  const choice = { target: lane.id, filter: {} };
  return (
    <BulkDialog
      kind="backfill"
      choice={choice}
      hours={hours}
      what={`earlier events to ${lane.name}`}
      onClose={onClose}
    />
  );
}

// An offer gives no figure. Counting means judging every stored event, so it waits until someone opens the dialog.

/** For a target that was just added, if any event has come in of late. */
export async function offerCatchUp(key: string, onAccept: (lane: LaneView) => void): Promise<void> {
  try {
    const since = new Date(serverNow() - 7 * DAY_MS).toISOString();
    if ((await api("GET /api/events", { query: { since, limit: 1 } })).items.length === 0) return;
    const lane = await laneWithKey(key);
    toast(`${lane.name} can be sent earlier events too`, {
      action: { label: "Catch up", onClick: () => onAccept(lane) },
      duration: 20_000,
    });
  } catch {
    // The target's own page makes the same offer.
  }
}

/** The offer on a target's page, in its first day. */
export function CatchUpOffer({ lane }: { lane: LaneView }): ReactNode {
  const [hours, setHours] = useState(0);
  const isNew = useClock((now) => now - Date.parse(lane.created_at) < DAY_MS, false);
  if (!useCan("operator") || !isNew || !canCatchUp(lane)) return null;
  const action = (
    <>
      <Button size="sm" onClick={() => setHours(24)}>
        Send the last day
      </Button>
      <Button size="sm" onClick={() => setHours(7 * 24)}>
        Send the last week
      </Button>
    </>
  );
  return (
    <>
      <Notice action={action}>
        This target is new. You can send it earlier events that it wants, if there are any.
      </Notice>
      {hours > 0 && <CatchUpDialog lane={lane} hours={hours} onClose={() => setHours(0)} />}
    </>
  );
}

/** Sends the events that a filter matches to a target of the user's choice. */
export function SendToTarget({ filter }: { filter: FilterValues }): ReactNode {
  const [open, setOpen] = useState(false);
  const [chosen, choose] = useState("");
  const lanes = useApi("GET /api/targets", open ? { query: { limit: 1000 } } : null).data?.items.filter(canCatchUp);
  if (!useCan("operator")) return null;
  const filtered = Object.keys(filter).length > 0;
  return (
    <>
      <Button onClick={() => setOpen(true)}>Send to a target</Button>
      {open && (
        <BulkDialog
          kind="backfill"
          choice={{ target: chosen, filter }}
          what={filtered ? "the events that match" : "stored events"}
          onClose={() => setOpen(false)}
        >
          <Field label="To">
            <Select value={chosen} onChange={({ target }) => choose(target.value)}>
              <option value="">Choose a target</option>
              {lanes?.map(({ id, name, scope, scope_label }) => (
                <option key={id} value={id}>
                  {targetName(name, scope === "global" ? null : scope_label)}
                </option>
              ))}
            </Select>
          </Field>
        </BulkDialog>
      )}
    </>
  );
}
