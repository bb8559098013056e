"use client";

import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { serverNow } from "@/components/api/clock";
import { useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { BulkDialog, useCount } from "@/components/deliveries/bulk";
import type { FilterValues } from "@/components/lists/filters";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/lib/base/counts";
import type { Lane } from "@/lib/health/lanes/schemas";
import { laneWithKey } from "./rename-dialog";

const aWeekAgo = (): string => new Date(serverNow() - 7 * 86_400_000).toISOString();

export const canCatchUp = (lane: Lane): boolean => lane.fires && !lane.removed && lane.state !== "disabled";

/** Sends a target the stored events of the last hours that it has missed. */
export function CatchUpDialog({ lane, hours, onClose }: { lane: Lane; hours: number; onClose(): void }): ReactNode {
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

/** Says so if a target that was just added has missed any of the last week's events. */
export async function offerCatchUp(key: string, onAccept: (lane: Lane) => void): Promise<void> {
  try {
    const lane = await laneWithKey(key);
    const body = { filter: { since: aWeekAgo() }, dry_run: true };
    const { matched } = await api("POST /api/targets/{id}/backfill", { params: { id: lane.id }, body });
    if (matched === 0) return;
    toast(`${lane.name} wants ${plural(matched, "event")} of the last week`, {
      action: { label: "Catch up", onClick: () => onAccept(lane) },
      duration: 20_000,
    });
  } catch {
    // The target's own page makes the same offer.
  }
}

/** For a target that has delivered nothing before the last day: the offer of what came in before it. */
export function CatchUpOffer({ lane }: { lane: Lane }): ReactNode {
  const isNew = lane.last_day.delivered.reduce((sum, count) => sum + count, 0) >= lane.backlog.delivered;
  return useCan("operator") && isNew && canCatchUp(lane) && <Offer lane={lane} />;
}

function Offer({ lane }: { lane: Lane }): ReactNode {
  const [hours, setHours] = useState(0);
  const [since] = useState(aWeekAgo);
  const running = useApi("GET /api/jobs", { query: { state: "running" }, live: true }).data?.items;
  const isCatchingUp = running?.some(({ kind }) => kind === "backfill") ?? true;
  const choice = { target: lane.id, filter: { since } };
  const { matched } = useCount("backfill", isCatchingUp ? null : choice);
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
      {!!matched && (
        <Notice tone="info" title="It can catch up" action={action}>
          It wants {plural(matched, "event")} of the last week that it never had.
        </Notice>
      )}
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
                  {scope === "global" ? name : `${name} (${scope_label})`}
                </option>
              ))}
            </Select>
          </Field>
        </BulkDialog>
      )}
    </>
  );
}
