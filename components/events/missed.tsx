"use client";

import { type ReactNode, useState } from "react";
import { BulkDialog } from "@/components/deliveries/bulk";
import { targetName } from "@/components/deliveries/wording";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/layout";
import type { EventDetail } from "@/lib/history/events/schemas";

interface Props {
  event: EventDetail;
  /** Why it was passed over when the event came in. */
  reasonFor(name: string): string | undefined;
}

/** The targets that would get the event today, and never had it. */
export function MissedBy({ event: { event_id, missed_by }, reasonFor }: Props): ReactNode {
  const [target, setTarget] = useState<EventDetail["missed_by"][number]>();
  if (missed_by.length === 0) return null;
  return (
    <Section title="Missed it, and wants it now">
      <ul className="divide-y rounded-lg border">
        {missed_by.map((one) => (
          <li key={one.id} className="flex items-center gap-3 px-3 py-1.5">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <p className="font-medium">{targetName(one.name, one.scope_label)}</p>
              <p className="text-muted">
                Why it was missed: {reasonFor(one.name) ?? "the event went to the URL that this name had then"}
              </p>
            </div>
            <Button size="sm" aria-label={`Send it to ${one.name}`} onClick={() => setTarget(one)}>
              Send it
            </Button>
          </li>
        ))}
      </ul>
      {target && (
        <BulkDialog
          kind="backfill"
          choice={{ target: target.id, filter: { event_id } }}
          what={`this event to ${target.name}`}
          onClose={() => setTarget(undefined)}
        />
      )}
    </Section>
  );
}
