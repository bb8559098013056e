"use client";

import type { ReactNode } from "react";
import { State } from "@/components/ui/badge";
import { Code } from "@/components/ui/copy";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/base/counts";
import type { ConditionTrial } from "@/lib/config-edit/preview/condition";
import { useEvents } from "./events-field";
import { inForce, useForm } from "./form-context";
import { PlainField } from "./plain-field";
import { usePreview } from "./use-preview";

export function useTrial(): { data?: ConditionTrial; problem?: string } {
  const form = useForm();
  const when = inForce(form, "when") as string | undefined;
  const when_events = inForce(form, "when_events") as string[] | undefined;
  const { events, events_excluded } = useEvents().choice;
  const draft = when ? { when, when_events, events, events_excluded, scope: form.level.scope, limit: 10 } : null;
  return usePreview("POST /api/previews/condition", draft);
}

/** `when`, tried on the latest events that the target would otherwise get. */
export function ConditionField(): ReactNode {
  const form = useForm();
  const { data, problem } = useTrial();
  const hint = (
    <>
      In Liquid, such as <Code>data.errors &gt; 0</Code>. An alert is never held back for lacking a member of{" "}
      <Code>data</Code>.
    </>
  );
  return (
    <>
      <PlainField name="when" label="Send only if" placeholder="Always" hint={hint} />
      <div aria-live="polite" className="col-span-full empty:hidden">
        {problem ? !form.errorAt("when") && <p className="text-xs text-bad">{problem}</p> : data && <Trial {...data} />}
      </div>
    </>
  );
}

function Trial({ items }: ConditionTrial): ReactNode {
  if (items.length === 0) return <p className="text-muted">It is valid. There is no recent event to try it on.</p>;
  const sent = items.filter(({ holds }) => holds).length;
  return (
    <div className="rounded-lg border">
      <p className="border-b px-3 py-2 text-muted">
        {sent} of the last {plural(items.length, "event")} would be sent.
      </p>
      <ul aria-label="Recent events" className="space-y-1 px-3 py-2 text-xs/5">
        {items.map(({ event_id, event, occurred_at, pair, holds }) => (
          <li key={event_id} className="flex gap-3">
            <State tone={holds ? "good" : "neutral"} className="w-22 shrink-0">
              {holds ? "Meets it" : "Passed over"}
            </State>
            <span className="min-w-0 flex-1 truncate">
              {event} <span className="text-faint">{pair?.label}</span>
            </span>
            <span className="text-faint">
              <RelativeTime time={occurred_at} />
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}
