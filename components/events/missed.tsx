"use client";

import { type ReactNode, useState } from "react";
import { BulkDialog } from "@/components/deliveries/bulk";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/headings";
import type { EventDetail } from "@/lib/history/events/schemas";

/** The targets that would get the event today, and never had it. */
export function MissedBy({ event: { event_id, missed_by } }: { event: EventDetail }): ReactNode {
  const [target, setTarget] = useState<EventDetail["missed_by"][number]>();
  if (missed_by.length === 0) return null;
  return (
    <Section title="Missed it, and wants it now">
      <ul className="divide-y rounded-lg border">
        {missed_by.map((one) => (
          <li key={one.id} className="flex items-center gap-3 px-3 py-1.5">
            <span className="min-w-0 flex-1 font-medium wrap-anywhere">{one.name}</span>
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
